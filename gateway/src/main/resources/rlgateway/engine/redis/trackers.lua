-- A tracker is one MessagePack map, read at most once in a run and written at its end:
--   count    how many samples it has had
--   times    the times of the latest samples, as many as it takes to tell that there are enough
--   lows     {number, time, latency} of each sample that is lower than all later ones: only these can be the lowest
--   overdue  threshold -> worker -> {requests waiting past that threshold, when this news is too old}
--   closed   guard -> {since when, time of the next probe}
local LONGEST_PROBE_GAP, OVERDUE_LIFE = 1000000, 3000000
local trackers, trackerLives = {}, {}

local function loadTracker(key)
  local tracker = trackers[key]
  if not tracker then
    local value = call('GET', key)
    tracker = value and cmsgpack.unpack(value) or { count = 0, times = {}, lows = {}, overdue = {}, closed = {} }
    trackers[key] = tracker
  end
  return tracker
end

afterLast = function()
  for key, ttl in pairs(trackerLives) do
    call('SET', key, cmsgpack.pack(trackers[key]), 'PX', millisUntil(now + math.max(ttl, OVERDUE_LIFE)))
  end
end

-- Overdue requests stand for the newest samples. The caller counts its own, so that they weigh at once.
local function latencyOf(tracker, ttl, most, least, threshold, overdue)
  for other, news in pairs(tracker.overdue[threshold] or {}) do
    if other ~= worker and news[2] > now then
      overdue = overdue + news[1]
    end
  end
  overdue = math.min(overdue, most)
  local needed, times = least - overdue, tracker.times
  if needed > 0 and (needed > #times or times[#times - needed + 1] + ttl <= now) then
    return 0
  end
  for _, low in ipairs(tracker.lows) do
    if low[1] > tracker.count - (most - overdue) and low[2] + ttl > now then
      return low[3]
    end
  end
  return overdue > 0 and threshold or 0
end

local function nextProbe(since, threshold)
  return now + math.min(math.max(math.floor((now - since) / 4), threshold * 1000), LONGEST_PROBE_GAP)
end

-- GUARD has three more numbers; latencies and thresholds are in milliseconds. It replies: the latency, the time until
-- the claim could be met, and for a request that went as the probe, when that was due and when the next is.
instructions[9] = function(allowed, key, more, ttl, most, least)
  local guard, threshold, overdue, following = read('<ddd', input, at)
  at = following
  local tracker = loadTracker(key)
  local latency, closure = latencyOf(tracker, ttl, most, least, threshold, overdue), tracker.closed[guard]
  if (latency >= threshold) ~= (closure ~= nil) then
    closure = latency >= threshold and { now, nextProbe(now, threshold) } or nil
    tracker.closed[guard], trackerLives[key] = closure, ttl
  end
  local retry, r = closure and math.max(0, closure[2] - now) or 0, replyLength
  reply[r + 1], reply[r + 2], reply[r + 3], reply[r + 4] = latency, retry, 0, 0
  replyLength = r + 4
  allowed = allowed and retry == 0
  if more == 1 then
    allowed = runNext(allowed)
  end
  if allowed and closure then
    reply[r + 3], reply[r + 4] = closure[2], nextProbe(closure[1], threshold)
    closure[2], trackerLives[key] = reply[r + 4], ttl
  end
  return allowed
end

-- RETURN_PROBE
instructions[10] = function(_, key, ttl, guard, due, following)
  local closure = loadTracker(key).closed[guard]
  if closure and closure[2] == following then
    closure[2], trackerLives[key] = due, ttl
  end
end

-- REPORT
instructions[11] = function(_, key, latency, ttl, most, least)
  local tracker = loadTracker(key)
  local count, times, lows = tracker.count + 1, tracker.times, tracker.lows
  times[#times + 1] = now
  while #times > least do
    table.remove(times, 1)
  end
  while #lows > 0 and lows[#lows][3] >= latency do
    lows[#lows] = nil
  end
  lows[#lows + 1] = { count, now, latency }
  while lows[1][1] <= count - most do
    table.remove(lows, 1)
  end
  tracker.count, trackerLives[key] = count, ttl
end

-- OVERDUE
instructions[12] = function(_, key, ttl, threshold, overdue)
  local tracker = loadTracker(key)
  local workers = tracker.overdue[threshold] or {}
  workers[worker] = overdue > 0 and { overdue, now + OVERDUE_LIFE } or nil
  for other, news in pairs(workers) do
    if news[2] <= now then
      workers[other] = nil
    end
  end
  tracker.overdue[threshold], trackerLives[key] = next(workers) and workers or nil, ttl
end
