---@meta native.process
-- Running commands. No process of a command, and no job's folder, outlives hlorules, however it ends.
--
--   local job <close>, folder = process.open()
--   process.start(job, { arguments = { "sort", folder .. "/input" } })
--   local ending = process.finish(job)

local process = {}

---A private folder and one command. Closing it stops the command and removes the folder.
---@class Job: userdata

---@class JobCommand
---@field arguments string[] the program is looked for on the PATH of `env`; standard input is empty
---@field folder string? the working folder
---@field env table<string, string|false>? laid over ours; false unsets a variable
---@field timeout number? seconds
---@field separate_errors boolean? or else standard error goes to `output`
---@field kept_phrase string? the first 512 KiB of lines that have it stay in the output, however long that gets

---It has one of `status`, `signal` and `timed_out`. Of a text over 1 MiB, only the end is sure to be there.
---@class JobEnding
---@field status integer? 127 when the program could not be run
---@field signal string? in words
---@field timed_out boolean?
---@field output string
---@field errors string

---@return Job job
---@return string folder absolute, under TMPDIR
function process.open() end

---@param job Job
---@param command JobCommand
function process.start(job, command) end

---Waits for a started job's command. Once for each job.
---@param job Job
---@return JobEnding
function process.finish(job) end

---@param job Job
function process.close(job) end

---@param jobs Job[] started, and not finished
---@param seconds number
---@return integer? index of one whose command has ended; nil when none did in that time
function process.await_any(jobs, seconds) end

---@return userdata hold until it is closed, Ctrl-C and the like wait
function process.hold_signals() end

---@return table<string, string>
function process.environment() end

---@return number seconds since some fixed moment
function process.now() end

return process
