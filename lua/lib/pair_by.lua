---Pairs the items that have one key and no partner yet, each with the other side's next.
---@generic Item
---@param a Item[]
---@param b Item[]
---@param key_of fun(item: Item): string? nil for an item that sits this round out
---@param partners table<Item, Item> of both sides
return function(a, b, key_of, partners)
  local waiting = {}
  for index = #b, 1, -1 do
    local key = not partners[b[index]] and key_of(b[index])
    if key then
      waiting[key] = waiting[key] or {}
      table.insert(waiting[key], b[index])
    end
  end
  for _, item in ipairs(a) do
    local partner = not partners[item] and table.remove(waiting[key_of(item)] or {})
    if partner then
      partners[item], partners[partner] = partner, item
    end
  end
end
