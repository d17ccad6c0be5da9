-- The slots of one key are a sorted set of leases. A member names the worker and its lease; the score is when it ends.

local function hold(key, lease, length)
  call('ZADD', key, now + length, pack('<dd', worker, lease))
  call('ZREMRANGEBYSCORE', key, '-inf', now)
  -- Another gateway may have been set to longer leases.
  local millis = millisUntil(now + length)
  if call('PTTL', key) < tonumber(millis) then
    call('PEXPIRE', key, millis)
  end
end

-- Replies: the slots held before.
function instructions.slot(allowed, key)
  local more, limit, lease, length = input[at + 1], input[at + 2], input[at + 3], input[at + 4]
  at = at + 5
  local held = call('ZCOUNT', key, now + 1, '+inf')
  replyLength = replyLength + 1
  reply[replyLength] = held
  allowed = allowed and held < limit
  if more == 1 then
    allowed = instructions.next(allowed)
  end
  if allowed then
    hold(key, lease, length)
  end
  return allowed
end

-- It also puts back a lease that the server has lost, since its request is still running.
function instructions.renew(_, key)
  hold(key, input[at + 1], input[at + 2])
  at = at + 3
end

function instructions.release(_, key)
  call('ZREM', key, pack('<dd', worker, input[at + 1]))
  at = at + 2
end
