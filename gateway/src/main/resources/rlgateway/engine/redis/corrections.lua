-- CHARGE spends without a check.
instructions[3] = function(_, key, window, tokens)
  spend(key, window, tokens, loadWindow(key, window))
end

-- REFUND takes tokens out of the entry that they joined, unless it has expired and they are back already.
instructions[4] = function(_, key, window, tokens, spentAt)
  local used, _, newestAt, newest, entries = loadWindow(key, window)
  entries = entries or allEntries(key, newestAt, newest)
  local cell = cellOf(window)
  local start = spentAt - spentAt % cell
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

-- FORGET
instructions[5] = function(_, key)
  call('DEL', key)
end
