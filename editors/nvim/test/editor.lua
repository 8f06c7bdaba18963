-- Findings, hovers, hints, lenses and fixes, in kernels.cu.

local test = dofile(vim.fs.dirname(arg[0]) .. '/support.lua')

test.edit('kernels.cu')

local conflict = test.wait_for('bank conflict', function()
  return test.finding('bank-conflict')
end)
local line = vim.fn.getline(conflict.lnum + 1)
assert(line:sub(conflict.col + 1, conflict.end_col) == 'tile[threadIdx.x][threadIdx.y]', line)

test.move_to('transpose(')
vim.lsp.buf.hover()
local hover = test.window_with('100% (64 of 64 warps)')
assert(hover:find('^[^\n]*transpose[^\n]* · ~%d+ µs · bound by shared memory'), hover)
test.lens('^~%d+ µs · bound by shared memory · 100%% occupancy')

local hint = test.wait_for('inlay hint', function()
  return vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
end).inlay_hint
assert(
  hint.label == '32 passes, ideal 1' and hint.position.line == conflict.lnum,
  vim.inspect(hint)
)

test.wait_for('spill from the background compile', function()
  return test.finding('register-spill')
end)
test.move_to('tile[threadIdx.x][threadIdx.y]')
vim.cmd.GpulintAssembly()
test.assert_has(test.window_with('ld.shared'), 'LDS')

vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred == true
  end,
})
test.wait_for('end of the bank conflict', function()
  return not test.finding('bank-conflict')
end)
assert(vim.bo.modified, 'the fix should be an unsaved edit')
assert(vim.fn.search('\\Vtile[32][3\\(3\\|2 + 1\\)]', 'nw') > 0, 'the tile should be padded')
assert(test.finding('register-spill'), "the other kernel's spill should outlast the edit")

test.lens('^~%d+ µs · [%d.]+x faster than saved · bound by memory bandwidth')
vim.cmd.write()
test.lens('^~%d+ µs · bound by memory bandwidth')
vim.cmd.undo()
test.lens('^~%d+ µs · [%d.]+x slower than saved · bound by shared memory')
