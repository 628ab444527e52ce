-- The canonical spellings, against a slow expansion that follows the definitions digit by digit.

local project = require("project").open(".")
local sandbox = require("rules.sandbox")
local groups = sandbox.require(project, "lib.replica_groups").canonical
local sharding = sandbox.require(project, "lib.sharding").canonical

local tests = {}

local function equal(found, wanted)
  assert(found == wanted, ("%s is not %s"):format(found, wanted))
end

local function shuffled(count)
  local items = {}
  for index = 1, count do
    table.insert(items, math.random(index), index - 1)
  end
  return items
end

local function product(sizes, first)
  local result = 1
  for index = first or 1, #sizes do
    result = result * sizes[index]
  end
  return result
end

local function expand(sizes, permutation)
  local ids = {}
  for item = 0, product(sizes) - 1 do
    local id, rest = 0, item
    for position = #sizes, 1, -1 do
      local axis = permutation[position] + 1
      id, rest = id + rest % sizes[axis] * product(sizes, axis + 1), rest // sizes[axis]
    end
    ids[item + 1] = id
  end
  return ids
end

local function numbers(text)
  local found = {}
  for number in text:gmatch("%d+") do
    found[#found + 1] = tonumber(number)
  end
  return found
end

local function as_lists(ids, size)
  local lists = {}
  for first = 1, #ids, size do
    lists[#lists + 1] = "{" .. table.concat(ids, ",", first, first + size - 1) .. "}"
  end
  return "{" .. table.concat(lists, ",") .. "}"
end

local function meaning(text)
  local shape, sizes, rest = text:match("^(%b[])<=(%b[])(.*)")
  if not shape then
    return text
  end
  return as_lists(expand(numbers(sizes), rest == "" and { 0 } or numbers(rest)), numbers(shape)[2])
end

local function random_iota()
  local sizes = {}
  for axis = 1, math.random(4) do
    sizes[axis] = math.random(4)
  end
  local permutation = shuffled(#sizes)
  local text = ("[%s]T(%s)"):format(table.concat(sizes, ","), table.concat(permutation, ","))
  return text, expand(sizes, permutation), sizes
end

local function random_divisor(count)
  while true do
    local size = math.random(count)
    if count % size == 0 then
      return size
    end
  end
end

function tests.an_iota_and_its_lists_agree_and_keep_their_meaning()
  math.randomseed(1)
  for _ = 1, 400 do
    local iota, ids = random_iota()
    local size = random_divisor(#ids)
    local canonical = groups(("[%d,%d]<=%s"):format(#ids // size, size, iota))
    equal(groups(as_lists(ids, size)), canonical)
    equal(meaning(canonical), as_lists(ids, size))
  end
end

function tests.any_list_keeps_its_meaning()
  math.randomseed(2)
  for _ = 1, 1500 do
    local ids = shuffled(math.random(8))
    ids[math.random(#ids)] = math.random(4) == 1 and math.random(0, 8) or ids[1]
    ids = math.random(2) == 1 and ids or shuffled(#ids)
    local lists = as_lists(ids, random_divisor(#ids))
    equal(meaning(groups(lists)), lists)
  end
end

function tests.a_mesh_agrees_with_its_lists()
  math.randomseed(3)
  for _ = 1, 400 do
    local iota, ids, sizes = random_iota()
    local axes, listed, size, order = {}, {}, 1, shuffled(#sizes)
    local others = table.move(order, 1, math.random(0, #sizes), 1, {})
    table.sort(others)
    table.move(others, 1, #others, 1, order)
    for position, axis in ipairs(order) do
      axes[position] = ("'m%d'=%d"):format(position, sizes[position])
      if position > #others then
        listed[#listed + 1], size = ("'m%d'"):format(axis + 1), size * sizes[axis + 1]
      end
    end
    local wanted = expand(sizes, order)
    for index, position in ipairs(wanted) do
      wanted[index] = ids[position + 1]
    end
    local mesh = ("mesh[%s], device_ids=(%s) {%s}"):format(table.concat(axes, ","), iota, table.concat(listed, ","))
    equal(meaning(groups(mesh)), as_lists(wanted, size))
  end
end

function tests.the_usual_spellings_of_groups_agree_with_the_grammar()
  math.randomseed(5)
  local usual = { "{{0,2},{1,3}}", "{{3,1,2}}", "[2,2]<=[4]", "[2,3]<=[3,2]T(1,0)", "mesh['a'=2,'b'=3] {'b','a'}" }
  table.move({ "mesh['a'=2,'b'=3,'ab'=2] {'b'}", "mesh['a'=3,'b'=1,'ab'=2] {'a'}" }, 1, 2, #usual + 1, usual)
  local signs, read = "0123,{}[]()'ab=T<", 0
  for _ = 1, 3000 do
    local text, sign = usual[math.random(#usual)], math.random(#signs)
    local place = math.random(#text)
    text = text:sub(1, place - 1) .. signs:sub(sign, sign + math.random(-1, 0)) .. text:sub(place + math.random(0, 1))
    -- Only the grammar reads past a space.
    equal(groups(text), groups(" " .. text))
    read = read + (groups(text) and 1 or 0)
  end
  assert(read > 100, read)
end

function tests.the_rule_skips_only_shardings_that_the_library_would_keep()
  math.randomseed(6)
  local rewrite, skipped = require("rules.file").run_stock(project, "sharding")[1].rewrite, 0
  for _ = 1, 2000 do
    local function number()
      return ({ "1", "1", "2", "2", "4", "10", "02", "0", "" })[math.random(9)]
    end
    local text = ("{devices=[%s,%s]<=[%s]}"):format(number(), number(), number())
    equal(rewrite(text) or text, sharding(text))
    skipped = skipped + (rewrite(text) and 0 or 1)
  end
  assert(skipped > 100, skipped)
  assert(not pcall(rewrite, "{devices=[2,1048576]<=[2097152]}"))
end

function tests.sub_axes_split_an_axis_at_all_their_bounds()
  equal(meaning(groups("mesh['a'=8] {'a':(4)2,'a':(1)2}")), "{{0,4,1,5},{2,6,3,7}}")
  equal(meaning(groups("mesh['a'=2,'b'=2] {'0'}")), "{{0,2},{1,3}}")
  equal(meaning(groups("maximal_mesh[device_id=3] {}")), "{{3}}")
end

function tests.replicated_devices_are_sorted_whatever_the_spelling()
  math.randomseed(4)
  for _ = 1, 400 do
    local iota, ids = random_iota()
    local size, sorted = random_divisor(#ids), {}
    for first = 1, #ids, size do
      local run = table.move(ids, first, first + size - 1, 1, {})
      table.sort(run)
      table.move(run, 1, size, first, sorted)
    end
    local form = ("{devices=[%d,%d]%%s last_tile_dim_replicate}"):format(#ids // size, size)
    equal(sharding(form:format("<=" .. iota)), sharding(form:format(table.concat(sorted, ","))))
  end
end

function tests.what_makes_no_sense_is_left_as_it_is()
  for _, text in ipairs({
    "{}",
    "{{}}",
    "{{0,1},{2}}",
    "[2,2]<=[8]",
    "[0,2]<=[0]",
    "[2,2]<=[2,2]T(0,0)",
    "[2,2]<=[2,2]T(0)",
    "mesh['a'=2] {'b'}",
    "mesh['a'=2,'b'=2] {'a','a'}",
    "mesh['a'=0] {'a'}",
    "mesh['a'=0] {}",
    "mesh['a'=4] {'a':(3)2}",
    "mesh['a'=12] {'a':(1)2,'a':(3)2}",
    "mesh['a'=4], device_ids=(0,1,2) {'a'}",
    "mesh['a'=4], device_ids=([2,2]T(1,1)) {'a'}",
  }) do
    equal(groups(text), nil)
  end
  for _, text in ipairs({ "{devices=[2,2]<=[8]}", "{devices=[2]0,1 novel_word}", "{mesh['a'=2], [{'b'}]}", "{}" }) do
    equal(sharding(text), text)
  end
end

function tests.each_leaf_of_a_tuple_is_respelled()
  equal(
    sharding("{{devices=[2]0,1}, /*index=1*/\n{maximal device=0}, {devices=[2]1,0 shard_as 3}}"),
    "{{devices=[2]<=[2]}, /*index=1*/\n{maximal device=0}, {devices=[2]1,0 shard_as 3}}"
  )
end

function tests.more_devices_than_the_limit_are_refused()
  equal(groups("[1024,1024]<=[1024,1024]T(1,0)"), "[1024,1024]<=[1024,1024]T(1,0)")
  for _, text in ipairs({ "[2,1048576]<=[2097152]", "[1,1]<=[4294967296,4294967296]", "mesh['a'=2048,'b'=1024] {}" }) do
    local ok, problem = pcall(groups, text)
    assert(not ok and problem:find("more than 1048576 devices"), text)
  end
end

return tests
