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

-- SLOT replies: the slots held before.
instructions[6] = function(allowed, key, more, limit, lease, length)
  local held = call('ZCOUNT', key, now + 1, '+inf')
  replyLength = replyLength + 1
  reply[replyLength] = held
  allowed = allowed and held < limit
  if more == 1 then
    allowed = runNext(allowed)
  end
  if allowed then
    hold(key, lease, length)
  end
  return allowed
end

-- RENEW also puts back a lease that the server has lost, since its request is still running.
instructions[7] = function(_, key, lease, length)
  hold(key, lease, length)
end

-- RELEASE
instructions[8] = function(_, key, lease)
  call('ZREM', key, pack('<dd', worker, lease))
end
