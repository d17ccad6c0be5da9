-- A window is a list of entries (time of the last spend, count), one for each 32nd of the window that saw a spend. Its
-- value is a head (sum of all counts, time of the oldest entry, the newest entry), then the other entries, oldest
-- first. Most spends read and write the head alone, and leave the expiry where it is.
local HEAD, ENTRY, ENTRY_SIZE = '<dddd', '<dd', 16

-- A 32nd, rounded up.
local function cellOf(window)
  return (window + -window % 32) / 32
end

local function allEntries(key, newestAt, newest)
  return call('GETRANGE', key, '32', '-1') .. pack(ENTRY, newestAt, newest)
end

-- Gives the head as it is now. If the stored value no longer matches it, also gives all live entries.
local function loadWindow(key, window)
  local head = call('GETRANGE', key, '0', '31')
  if head ~= '' then
    local used, oldestAt, newestAt, newest = read(HEAD, head)
    if oldestAt + window > now then
      return used, oldestAt, newestAt, newest
    elseif newestAt + window > now then
      local entries = allEntries(key, newestAt, newest)
      for offset = 1, #entries, ENTRY_SIZE do
        local time, count = read(ENTRY, entries, offset)
        if time + window > now then
          return used, time, newestAt, newest, entries:sub(offset)
        end
        used = used - count
      end
    end
  end
  return 0, now, now, 0, ''
end

-- The key outlives any spend that may still join its newest entry. Returns the time of the oldest entry.
local function storeWindow(key, window, used, entries)
  local oldestAt = read(ENTRY, entries)
  local newestAt, newest = read(ENTRY, entries, #entries - ENTRY_SIZE + 1)
  local cell = cellOf(window)
  local value = pack(HEAD, used, oldestAt, newestAt, newest) .. entries:sub(1, -ENTRY_SIZE - 1)
  call('SET', key, value, 'PX', millisUntil(newestAt - newestAt % cell + cell + window))
  return oldestAt
end

-- Takes what loadWindow gives. Returns the time of the oldest entry.
local function spend(key, window, tokens, used, oldestAt, newestAt, newest, entries)
  -- After a failover the clock may be behind the entries.
  local time = now > newestAt and now or newestAt
  if newest == 0 or newestAt < time - time % cellOf(window) then
    entries = (entries or allEntries(key, newestAt, newest)) .. pack(ENTRY, time, tokens)
  elseif entries then
    entries = entries:sub(1, -ENTRY_SIZE - 1) .. pack(ENTRY, time, newest + tokens)
  else
    if oldestAt == newestAt then
      oldestAt = time
    end
    call('SETRANGE', key, '0', pack(HEAD, used + tokens, oldestAt, time, newest + tokens))
    return oldestAt
  end
  return storeWindow(key, window, used + tokens, entries)
end

-- The time of the entry whose expiry brings back this many tokens.
local function timeOfToken(tokens, entries)
  local time, count
  for offset = 1, #entries, ENTRY_SIZE do
    time, count = read(ENTRY, entries, offset)
    tokens = tokens - count
    if tokens <= 0 then
      break
    end
  end
  return time
end

-- TOKENS replies: the tokens used before, and the time until the next return. If it cannot be met, also the time until
-- it could be, and that since the last spend.
instructions[1] = function(allowed, key, more, limit, window, cost)
  local used, oldestAt, newestAt, newest, entries = loadWindow(key, window)
  local short, r = used + cost - limit, replyLength + 2
  reply[r - 1], reply[r], replyLength = used, 0, r
  if short > 0 then
    local freedAt = short == 1 and oldestAt or timeOfToken(short, entries or allEntries(key, newestAt, newest))
    reply[r + 1], reply[r + 2], replyLength = cost <= limit and freedAt + window - now or 0, now - newestAt, r + 2
    allowed = false
  end
  if more == 1 then
    allowed = runNext(allowed)
  end
  if allowed and cost > 0 then
    reply[r] = spend(key, window, cost, used, oldestAt, newestAt, newest, entries) + window - now
  elseif newest > 0 then
    reply[r] = oldestAt + window - now
  end
  return allowed
end
