-- Workflow commands, which GitHub Actions shows as annotations on the source lines.

local Page = require("report.page")
local change_words = require("report.change")
local escape = require("report.escape")
local excerpt = require("report.excerpt")
local host = require("native.host")
local outline = require("report.outline")
local words = require("report.words")
local write_change = require("report.write_change")
local write_section = require("report.write_section")

-- GitHub shows ten errors and ten warnings of a step, and drops the rest in silence.
local PER_LEVEL = 10
local MESSAGE_BYTES = 4000
local LEVELS = { failed = "error", error = "error", reported = "warning" }

---@type Limits
local LIMITS = { sections = 1, detailed = 1, findings = 1, changes = 3, items = 4, width = 120 }

---@class Annotation
---@field level "error"|"warning"
---@field title string
---@field message string
---@field file string?
---@field line string?

---@param character string
---@return string
local function percent_encode(character)
  return ("%%%02X"):format(character:byte())
end

---@param annotation Annotation
---@return string
local function command(annotation)
  local properties = {}
  for _, name in ipairs({ "file", "line", "title" }) do
    local value = annotation[name] and escape.terminal(annotation[name]):gsub("[%%:,]", percent_encode)
    properties[#properties + 1] = value and name .. "=" .. value
  end
  local message = excerpt.head(annotation.message:gsub("\n$", ""), MESSAGE_BYTES):gsub("[%%\r\n]", percent_encode)
  return ("::%s %s::%s\n"):format(annotation.level, table.concat(properties, ","), message)
end

---A file as GitHub wants it: relative to the workspace. Others, such as a library's, can't be annotated.
---@param path string?
---@param project Project?
---@return string?
local function in_workspace(path, project)
  if not path then
    return nil
  elseif project and project.root and not path:find("^/") and not host.path_kind(path) then
    path = project:path(path)
  end
  local absolute = (path:find("^/") and path or host.working_folder() .. "/" .. path):gsub("/%./", "/")
  local relative = words.path_within(os.getenv("GITHUB_WORKSPACE") or host.working_folder(), absolute)
  return not absolute:find("/site%-packages/") and host.path_kind(absolute) == "file" and relative or nil
end

---@param write fun(page: Page)
---@return string
local function written(write)
  local page = Page.new(LIMITS)
  write(page)
  return page:text()
end

---What a finding has to say, and on which source lines.
---@param finding Finding
---@return {source: string?, title: string?, message: string}[]
local function remarks_of(finding)
  local remarks = {}
  local changes = finding.comparison and finding.comparison.changes or {}
  for index, change in ipairs((excerpt.first(changes, PER_LEVEL))) do
    local message = written(function(page)
      write_change.change(page, change, index .. ".")
    end)
    remarks[index] = { source = change.source, title = change_words.title(change), message = message }
  end
  if #remarks == 0 then
    local first_item = finding.items and finding.items[1]
    local message = written(function(page)
      write_section.finding(page, finding)
    end)
    remarks[1] = { source = first_item and first_item.source or finding.source, message = message }
  end
  return remarks
end

---@param section Section
---@param project Project?
---@return Annotation[]
local function annotations_of(section, project)
  local annotations = {}
  local title = excerpt.head(section.name, 100) .. (section.summary and ": " .. section.summary or "")
  for _, finding in ipairs(section.findings) do
    for _, remark in ipairs(LEVELS[finding.status] and not finding.follows and remarks_of(finding) or {}) do
      local file, line = (remark.source or ""):match("^(.-):(%d+):?%d*$")
      file = in_workspace(file, project)
      annotations[#annotations + 1] = {
        level = LEVELS[finding.status],
        title = title .. (remark.title and ": " .. excerpt.head(remark.title, 100) or ""),
        message = remark.message,
        file = file or in_workspace(section.file, project),
        line = file and line,
      }
    end
  end
  local level = LEVELS[section.status]
  if level and not (annotations[1] and annotations[1].level == level) then
    local message = escape.terminal(outline.gist(section))
    table.insert(annotations, 1, { level = level, title = title, message = message })
  end
  return annotations
end

---@type Format
return function(report, context)
  local whole = outline.of(report)
  local by_section = {}
  for index, section in ipairs((excerpt.first(outline.worst_first(whole.sections), 2 * PER_LEVEL))) do
    by_section[index] = annotations_of(section, context.project)
  end
  -- Every section has its first annotation before any has its second.
  local lines, used = {}, { error = 0, warning = 0 }
  for round = 1, PER_LEVEL do
    for _, annotations in ipairs(by_section) do
      local annotation = annotations[round]
      if annotation and used[annotation.level] < PER_LEVEL then
        lines[#lines + 1], used[annotation.level] = command(annotation), used[annotation.level] + 1
      end
    end
  end
  return ("%s%s: %s\n"):format(table.concat(lines), whole.label, whole.summary)
end
