-- The claims that follow are checked, and take nothing. It has no key.
function instructions.look()
  at, keyAt = at + 1, keyAt - 1
  return instructions.next(false)
end

-- By their codes, as in Script.Instruction.
local byCode = {
  instructions.tokens, instructions.slot, instructions.guard, instructions.look,
  instructions.charge, instructions.refund, instructions.forget,
  instructions.renew, instructions.release,
  instructions.report, instructions.overdue, instructions.returnProbe,
}

local function runNext(allowed)
  keyAt = keyAt + 1
  return byCode[input[at]](allowed, keys[keyAt])
end
instructions.next = runNext

while at <= inputLength do
  runNext(true)
end
storeTrackers()
return pack('<' .. string.rep('d', replyLength), unpack(reply, 1, replyLength))
