-- CuTe's sgemm_2.cu, with the library in the same project. One of its two instances has a bank
-- conflict on lines 201 and 202.

local test = dofile(vim.fs.dirname(arg[0]) .. '/support.lua')

---@return integer[]
local function conflict_lines()
  local lines = {}
  for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
    if diagnostic.code == 'bank-conflict' then
      table.insert(lines, diagnostic.lnum + 1)
    end
  end
  table.sort(lines)
  return lines
end

test.edit('sgemm_2.cu')
test.wait_for('conflict on both lines', function()
  return vim.deep_equal(conflict_lines(), { 201, 202 })
end)

test.move_to('gemm_device(')
vim.lsp.buf.hover()
local hover = test.window_with('Block size')
test.assert_has(hover, '| from line 396 | 25% (16 of 64 warps) | registers')
assert(not hover:find('tuple'), hover)

test.move_to('copy(tArA, tAsA)')
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title:find('Ignore') ~= nil
  end,
})
test.wait_for('end of the first conflict', function()
  return vim.deep_equal(conflict_lines(), { 202 })
end)
test.assert_has(vim.fn.getline(201), 'copy(tArA, tAsA);  // gpulint: ignore[bank-conflict]')
assert(vim.fn.bufnr('hpp$') == -1, 'no header should be opened for an edit')
