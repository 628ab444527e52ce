---@meta native.fs
-- Files and folders. A function with no result that could tell of a failure raises a Trouble.

local fs = {}

---@param path string
---@return "file"|"folder"|"link"|"other"|nil kind unlike host.path_kind, of the link itself
function fs.kind(path) end

---@param folder string
---@return string[] names sorted by their bytes; none when there is no such folder
function fs.list(folder) end

---@param path string
---@param limit integer? read no more bytes than this
---@return string
function fs.read(path, limit) end

---The start of a file, after gzip or zstd is undone.
---@param path string
---@param limit integer
---@return string? start nil when the file can't be read or unpacked that far
function fs.read_unpacked(path, limit) end

---Writes a new file. Whatever has that name already, a link too, makes it fail.
---@param path string
---@param content string
function fs.create(path, content) end

---Waits until these files' contents, and these folders' lists of names, are on the disk.
---@param paths string[] on one file system
function fs.sync(paths) end

---Makes the folder and those above it, where they are missing.
---@param path string
function fs.make_folders(path) end

---Removes a file or a link, if it is there.
---@param path string
function fs.remove(path) end

---@param path string
---@return boolean removed
function fs.remove_empty_folder(path) end

---Removes a folder and all in it, if it is there. Follows no link.
---@param path string
function fs.remove_tree(path) end

---@param from string
---@param to string
function fs.rename(from, to) end

---Swaps two folders in one step.
---@param a string
---@param b string
---@return boolean done not every file system can
function fs.exchange(a, b) end

---Gives one file or folder the permissions of another, where the file system lets it.
---@param from string
---@param to string
function fs.copy_mode(from, to) end

---Gives a file or a link a second name.
---@param existing string
---@param new string
---@return boolean done
function fs.link(existing, new) end

---@param path string
---@return string? absolute with links resolved; nil when there is no such file
function fs.real_path(path) end

---Waits for an advisory lock on a folder.
---@param folder string
---@param mode "shared"|"exclusive"
---@return userdata lock held until it is closed
function fs.lock(folder, mode) end

return fs
