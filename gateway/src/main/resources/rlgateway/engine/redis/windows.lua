-- A window is a list of entries (time of the last spend, count), one for each 32nd of the window that saw a spend. Its
-- value is a head (sum of all counts, time of the oldest entry, the newest entry), then the other entries, oldest
-- first. Most spends read and write the head alone, and leave the expiry where it is.
local HEAD, ENTRY, ENTRY_SIZE = '<dddd', '<dd', 16

local function cellStart(time, window)
  local cell = math.ceil(window / 32)
  return time - time % cell, cell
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
  local start, cell = cellStart(newestAt, window)
  local value = pack(HEAD, used, oldestAt, newestAt, newest) .. entries:sub(1, -ENTRY_SIZE - 1)
  call('SET', key, value, 'PX', millisUntil(start + cell + window))
  return oldestAt
end

-- Takes what loadWindow gives. Returns the time of the oldest entry.
local function spend(key, window, tokens, used, oldestAt, newestAt, newest, entries)
  -- After a failover the clock may be behind the entries.
  local time = now > newestAt and now or newestAt
  if newest == 0 or newestAt < cellStart(time, window) then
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

-- Replies: tokens used before, time since the last spend, until the next tokens return (as found, then after the
-- spend), and until the claim could be met.
function instructions.tokens(allowed, key)
  local more, limit, window, cost = input[at + 1], input[at + 2], input[at + 3], input[at + 4]
  at = at + 5
  local used, oldestAt, newestAt, newest, entries = loadWindow(key, window)
  local short, retry = used + cost - limit, 0
  if short > 0 and cost <= limit then
    retry = (short == 1 and oldestAt or timeOfToken(short, entries or allEntries(key, newestAt, newest))) + window - now
  end
  local reset, r = newest > 0 and oldestAt + window - now or 0, replyLength
  reply[r + 1], reply[r + 2], reply[r + 3], reply[r + 4], reply[r + 5] = used, now - newestAt, reset, reset, retry
  replyLength = r + 5
  allowed = allowed and short <= 0
  if more == 1 then
    allowed = instructions.next(allowed)
  end
  if allowed and cost > 0 then
    reply[r + 4] = spend(key, window, cost, used, oldestAt, newestAt, newest, entries) + window - now
  end
  return allowed
end

function instructions.charge(_, key)
  local window, tokens = input[at + 1], input[at + 2]
  at = at + 3
  spend(key, window, tokens, loadWindow(key, window))
end

-- Takes tokens out of the entry that they joined, unless it has expired and they are back already.
function instructions.refund(_, key)
  local window, tokens, spentAt = input[at + 1], input[at + 2], input[at + 3]
  at = at + 4
  local used, _, newestAt, newest, entries = loadWindow(key, window)
  entries = entries or allEntries(key, newestAt, newest)
  local start, cell = cellStart(spentAt, window)
  for offset = #entries - ENTRY_SIZE + 1, 1, -ENTRY_SIZE do
    local time, count = read(ENTRY, entries, offset)
    if start <= time and time < start + cell then
      local rest = count > tokens and pack(ENTRY, time, count - tokens) or ''
      entries = entries:sub(1, offset - 1) .. rest .. entries:sub(offset + ENTRY_SIZE)
      if entries == '' then
        call('DEL', key)
      else
        storeWindow(key, window, used - math.min(count, tokens), entries)
      end
      return
    end
  end
end

function instructions.forget(_, key)
  at = at + 1
  call('DEL', key)
end
