-- wrk script: cycles through the values of X-Api-Key. Arguments, each as NAME=VALUE:
--   keys    how many keys (1000)         first   the key to begin with (0)
--   body    bytes to POST (none)         header  one more header line, repeatable
--   tokens  a file of bearer tokens, one for each key
local MOST_PREBUILT = 10000
local options, prebuilt, before, after, at = { keys = 1000, first = 0 }, {}, nil, nil, 0

function init(args)
  local headers = { ["Host"] = "api.example.test", ["User-Agent"] = "bench/1.0", ["Accept"] = "application/json" }
  for _, arg in ipairs(args) do
    local name, value = arg:match("^(%a+)=(.*)$")
    if name == "header" then
      local field, text = value:match("^(.-): (.*)$")
      headers[field] = text
    else
      options[name] = tonumber(value) or value
    end
  end
  at = options.first
  local body = options.body and ("x"):rep(options.body)
  local function build(key)
    headers["X-Api-Key"] = key
    return wrk.format(body and "POST" or "GET", nil, headers, body)
  end
  if options.keys > MOST_PREBUILT then
    before, after = build("@KEY@"):match("^(.*)@KEY@(.*)$")
    return
  end
  local tokens = options.tokens and io.lines(options.tokens)
  for key = 0, options.keys - 1 do
    headers["Authorization"] = tokens and "Bearer " .. tokens()
    prebuilt[key] = build(("key-%012d"):format(key))
  end
end

function request()
  at = (at + 1) % options.keys
  return prebuilt[at] or ("%skey-%012d%s"):format(before, at, after)
end

function done(summary)
  local errors = summary.errors
  io.write(("RESULT %d %d %d\n"):format(summary.requests, errors.status, errors.connect + errors.read + errors.write))
end
