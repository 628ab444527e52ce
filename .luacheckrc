std = "lua54"
max_line_length = 120
exclude_files = { "build*/", ".venv*/", "contrib/*/.venv/" }

-- Sandboxed scripts see these two beside the pure parts of the standard library.
local sandboxed = { read_globals = { "hlo", "lpeg" }, max_string_line_length = false }
files["rules/"] = sandboxed
files["lua/lib/"] = sandboxed

-- Annotation files declare functions without bodies.
files["lua/types/"] = { unused = false, unused_args = false, allow_defined_top = true }
files["tests/"] = { max_string_line_length = false }
