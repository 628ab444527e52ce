-- Dumps from compiling, up to `-j` commands at a time.

local compile = require("cases.compile")
local lost_dumps = require("cases.lost_dumps")
local process = require("native.process")
local provenance = require("refs.provenance")
local trouble = require("trouble")

local TICK_SECONDS = 0.5

---One case's compiles.
---@class Batch
---@field task Task
---@field compiles Compile[]
---@field begun integer how many of its runs have been tried
---@field running integer
---@field failure Problem?
---@field started number

---@class Pool
---@field run Run
---@field batches Batch[] those that have begun and are not delivered
---@field running {batch: Batch, compile: Compile}[]
local Pool = {}
Pool.__index = Pool

function Pool:__close()
  for _, batch in ipairs(self.batches) do
    for _, each in ipairs(batch.compiles) do
      process.close(each.job)
    end
  end
end

---@param batch Batch
---@return boolean
function Pool:wants_more(batch)
  return not batch.failure and batch.begun < self.run.options["repeat"]
end

---@param batch Batch
---@param number integer of the run
---@param try Try? unless it is that run's first
function Pool:start(batch, number, try)
  local ok, started = trouble.try(compile.start, self.run, batch.task, number, try)
  batch.begun = math.max(batch.begun, number)
  if ok then
    batch.compiles[number], batch.running = started, batch.running + 1
    table.insert(self.running, { batch = batch, compile = started })
  else
    batch.failure = { message = started }
  end
end

---Waits until a compile ends, or it is time to show progress and look at the disk.
---@param progress Progress
function Pool:wait(progress)
  local jobs, names = {}, {}
  for index, each in ipairs(self.running) do
    jobs[index], names[index] = each.compile.job, each.batch.task.case.name
  end
  progress:show("compiling " .. table.concat(names, ", "))
  local index = process.await_any(jobs, TICK_SECONDS)
  -- For all of them: the one that has ended may have filled the disk, and its dumps are about to go.
  for _, each in ipairs(self.running) do
    lost_dumps.check_room(each.compile)
  end
  if index then
    local ended = table.remove(self.running, index)
    local failure, next_try = compile.finish(self.run, ended.compile)
    ended.batch.running = ended.batch.running - 1
    if next_try then
      process.close(ended.compile.job)
      self:start(ended.batch, ended.compile.number, next_try)
    else
      ended.batch.failure = ended.batch.failure or failure
    end
  end
end

---@param run Run
---@param batch Batch
---@return Delivery
local function delivery_of(run, batch)
  local folders = {}
  for index, each in ipairs(batch.compiles) do
    folders[index] = each.folder
  end
  return {
    folders = folders,
    failure = batch.failure,
    started = batch.started,
    whole_tuples = batch.compiles[1] and batch.compiles[1].try.has_flag,
    provenance = function()
      return provenance.current(run, batch.compiles[1])
    end,
  }
end

---@param receive fun(task: Task, delivery: Delivery)
function Pool:deliver_finished(receive)
  for index = #self.batches, 1, -1 do
    local batch = self.batches[index]
    if batch.running == 0 and not self:wants_more(batch) then
      receive(batch.task, delivery_of(self.run, batch))
      for _, each in ipairs(table.remove(self.batches, index).compiles) do
        process.close(each.job)
      end
    end
  end
end

---Calls `receive` once for each task. Its dumps are removed afterwards.
---@param run Run
---@param tasks Task[]
---@param progress Progress
---@param receive fun(task: Task, delivery: Delivery)
return function(run, tasks, progress, receive)
  local pool <close> = setmetatable({ run = run, batches = {}, running = {} }, Pool)
  local taken = 0
  while taken < #tasks or #pool.batches > 0 do
    local newest, has_room = pool.batches[#pool.batches], #pool.running < run.options.jobs
    if has_room and newest and pool:wants_more(newest) then
      pool:start(newest, newest.begun + 1)
    elseif has_room and taken < #tasks then
      taken = taken + 1
      local batch = { task = tasks[taken], compiles = {}, begun = 0, running = 0, started = process.now() }
      table.insert(pool.batches, batch)
    else
      pool:wait(progress)
    end
    pool:deliver_finished(receive)
  end
end
