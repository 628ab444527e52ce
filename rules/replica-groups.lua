---@param a string
---@param b string
---@return string[]
local function pair(a, b)
  local gather = "x = f32[2] parameter(0) g = f32[8] all-gather(x), dimensions={0}, replica_groups="
  return { gather .. a, gather .. b }
end

return {
  about = "XLA spells the same replica groups as lists, an iota or a mesh. Members and their order still count.",
  { field = "replica_groups", rewrite = hlo.lazy("lib.replica_groups", "canonical") },
  examples = function()
    return {
      same = {
        pair("{{0,1,2,3},{4,5,6,7}}", "[2,4]<=[8]"),
        pair("{{0,2,4,6},{1,3,5,7}}", "[2,4]<=[2,2,2]T(2,0,1)"),
        pair("{{0,2,4,6},{1,3,5,7}}", "mesh['a'=2,'b'=4], device_ids=([4,2]T(1,0)) {'b'}"),
        pair("{{0,2},{1,3},{4,6},{5,7}}", "mesh['a'=2,'b'=4] {'b':(1)2}"),
        pair("{{3,2},{1,0}}", "mesh['a'=2,'b'=2], device_ids=(3,1,2,0) {'a'}"),
        pair("{{3}}", "single_device[device_id=3] {}"),
        pair("mesh['axis_0'=2,'axis_1'=1,'axis_2'=4] {'axis_2'}", "mesh['x'=2,'y'=4] {'y'}"),
      },
      differ = {
        pair("{{0,1,2,3}}", "{{0,2,1,3}}"),
        pair("{{0,1,2,3}}", "{}"),
        pair("[2,4]<=[8]", "[4,2]<=[8]"),
        pair("mesh['a'=2,'b'=2] {'a','b'}", "mesh['a'=2,'b'=2] {'b','a'}"),
      },
    }
  end,
}
