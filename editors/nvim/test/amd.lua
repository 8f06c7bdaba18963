-- kernels.cu for an AMD target: its ISA, and its hints beside those of an NVIDIA target.

local test = dofile(vim.fs.dirname(arg[0]) .. '/support.lua')

vim.lsp.config('gpulint', { init_options = { targets = { 'gfx942' } } })
test.edit('kernels.cu')
test.move_to('tile[threadIdx.x][threadIdx.y]')
test.lens('^ISA$')
vim.cmd.GpulintAssembly()
local page = test.window_with('ISA of line 8 in transpose, for gfx942')
test.assert_has(page, 'ds_read')
assert(not page:find('PTX'), page)

test.configure({ targets = { 'sm_90', 'gfx942' }, compile = 'never' })
test.wait_for('hint that names both targets', function()
  return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):find(function(found)
    return found.inlay_hint.label:find('^sm_90: 32 passes, ideal 1 · gfx942: %d+ passes, ideal 2$')
  end)
end)
