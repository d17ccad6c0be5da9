-- LOOK: the claims that follow are checked, and take nothing. It has no key.
instructions[2] = function()
  keyAt = keyAt - 1
  return runNext(false)
end

local inputLength = #input
while at <= inputLength do
  runNext(true)
end
if afterLast then
  afterLast()
end
return pack('<' .. string.rep('d', replyLength), unpack(reply, 1, replyLength))
