local options = hlo.options({ ignore_xprof = false })

local rule = {
  about = "JAX copies a kernel's `kernel_metadata` to each get-tuple-element that reads it. The kernel's own counts.",
  { field = "frontend_attributes.kernel_metadata", where = { opcode = "get-tuple-element" }, drop = true },
  examples = {
    same = {
      {
        [[c = (f32[]) custom-call() g = f32[] get-tuple-element(c), index=0,
            frontend_attributes={kernel_metadata={"xprof_metadata":"{\"block_q\": 128}"}}]],
        [[c = (f32[]) custom-call() g = f32[] get-tuple-element(c), index=0]],
      },
    },
    differ = {
      {
        [[c = f32[] custom-call(), frontend_attributes={kernel_metadata={"variant":"a"}}]],
        [[c = f32[] custom-call(), frontend_attributes={kernel_metadata={"variant":"b"}}]],
      },
    },
  },
}

-- It is text for the profiler, but it also shows block sizes, which a masked body does not.
if options.ignore_xprof then
  rule[#rule + 1] = { field = "frontend_attributes.kernel_metadata.xprof_metadata", drop = true }
end
table.insert(rule.examples[options.ignore_xprof and "same" or "differ"], {
  [[c = f32[] custom-call(), frontend_attributes={kernel_metadata={"xprof_metadata":"{\"block_q\": 128}"}}]],
  [[c = f32[] custom-call(), frontend_attributes={kernel_metadata={"xprof_metadata":"{\"block_q\": 256}"}}]],
})
return rule
