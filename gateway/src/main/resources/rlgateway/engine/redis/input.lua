-- One run carries out a list of instructions. ARGV[1] holds little-endian doubles: three for the run, then for each
-- instruction its code and four numbers. Each takes the next of KEYS. Times are whole microseconds.
local call, pack, read = redis.call, struct.pack, struct.unpack
local input, keys, keyAt = ARGV[1], KEYS, 0

-- A caller that brings its own clock also says how much longer keys must live, since they expire by the server's.
local worker, now, graceMillis, at = read('<ddd', input)
if graceMillis == 0 then
  local time = call('TIME')
  now = time[1] * 1000000 + time[2]
end
local reply, replyLength = { now, 0, 0, 0 }, 1

-- By their codes, as in Script.Instruction. A claim is told whether the request may still be allowed, runs the claim
-- after it if its first number is 1, and returns the verdict. So all are checked before the first one takes anything.
local instructions = { false, false }
local afterLast

local function runNext(allowed)
  local code, a, b, c, d, following = read('<ddddd', input, at)
  local key = keyAt + 1
  at, keyAt = following, key
  return instructions[code](allowed, keys[key], a, b, c, d)
end

-- Formatted here, because some servers write a large number with an exponent.
local function millisUntil(time)
  return string.format('%d', (time - now) / 1000 + 2 + graceMillis)
end
