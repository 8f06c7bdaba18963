-- What the scripts in this folder share. Loading it enables the shipped configuration. A failed
-- assertion makes `nvim -l` exit with status 1.

--- Generous, because the compiler may share a busy machine.
local PATIENCE_MS = 180 * 1000

local M = {}

--- The text of the windows other than the source's, such as a hover or a page.
---@return string
local function other_windows()
  local texts = {}
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if window ~= vim.api.nvim_get_current_win() then
      local buffer = vim.api.nvim_win_get_buf(window)
      vim.list_extend(texts, vim.api.nvim_buf_get_lines(buffer, 0, -1, false))
    end
  end
  return table.concat(texts, '\n')
end

---@param what string
---@param probe fun(): any
---@return any found the probe's first result that is not nil or false
function M.wait_for(what, probe)
  local found
  vim.wait(PATIENCE_MS, function()
    found = probe()
    return found and true or false
  end, 50)
  if not found then
    local seen = vim.inspect({ vim.diagnostic.get(), vim.lsp.codelens.get() })
    error(('no %s among %s\n%s'):format(what, seen, other_windows()))
  end
  return found
end

---@param rule string
---@return vim.Diagnostic?
function M.finding(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == rule
  end)
end

---@param text string
---@param wanted string
function M.assert_has(text, wanted)
  assert(text:find(wanted, 1, true), ('no `%s` in:\n%s'):format(wanted, text))
end

--- Waits until another window holds `wanted`, and returns its text.
---@param wanted string
---@param gesture? fun() is made again until then
---@return string
function M.window_with(wanted, gesture)
  return M.wait_for(wanted, function()
    if gesture then
      gesture()
      vim.wait(200)
    end
    local text = other_windows()
    return text:find(wanted, 1, true) and text
  end)
end

--- Waits for a lens whose title matches a Lua pattern, and returns the title.
---@param pattern string
---@return string
function M.lens(pattern)
  return M.wait_for('lens with ' .. pattern, function()
    local titles = vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):map(function(found)
      return found.lens.command.title
    end)
    return titles:find(function(title)
      return title:find(pattern) ~= nil
    end)
  end)
end

---@param text string
function M.move_to(text)
  assert(vim.fn.search('\\V' .. text, 'cw') > 0, 'the buffer lacks ' .. text)
end

---@param file string
function M.edit(file)
  vim.cmd.edit(file)
  M.wait_for('server', function()
    return vim.fn.exists(':GpulintAssembly') == 2
  end)
end

--- Replaces the settings of the running server.
---@param settings table
function M.configure(settings)
  local client = vim.lsp.get_clients({ name = 'gpulint' })[1]
  client.settings = { gpulint = settings }
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end

vim.opt.runtimepath:append(vim.fs.dirname(vim.fs.dirname(arg[0])))
vim.lsp.enable('gpulint')
vim.lsp.inlay_hint.enable()
vim.lsp.codelens.enable()

return M
