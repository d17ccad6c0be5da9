-- One run carries out a list of instructions. ARGV[1] holds their numbers as little-endian doubles, after three of its
-- own, and each instruction takes the next of KEYS. Times are whole microseconds, which doubles hold exactly.
local call, pack, read = redis.call, struct.pack, struct.unpack
local keys = KEYS

local inputLength = #ARGV[1] / 8
local input = { read('<' .. string.rep('d', inputLength), ARGV[1]) }
local at, keyAt = 4, 0
local reply, replyLength = {}, 1

-- A caller that brings its own clock also says how much longer keys must live, since they expire by the server's.
local worker, now, graceMillis = input[1], input[2], input[3]
if graceMillis == 0 then
  local time = call('TIME')
  now = time[1] * 1000000 + time[2]
end
reply[1] = now

-- Each is a function that moves `at` past its numbers. A claim is told whether the request may still be allowed, asks
-- the claim after it if its first number is 1, and returns the verdict. So all are checked before the first one takes.
local instructions = {}

-- Formatted here, because some servers write a large number with an exponent.
local function millisUntil(time)
  return string.format('%d', (time - now) / 1000 + 2 + graceMillis)
end
