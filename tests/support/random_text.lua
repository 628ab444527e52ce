-- A text of `length` pieces, each drawn from the list `alphabet`.
return function(alphabet, length)
  local pieces = {}
  for index = 1, length do
    pieces[index] = alphabet[math.random(#alphabet)]
  end
  return table.concat(pieces)
end
