-- A template that lies in scale.cuh and is launched from main.cu: its compiled figures, and each
-- reason for having none. There is a CUDA toolkit, and no ROCm.

local test = dofile(vim.fs.dirname(arg[0]) .. '/support.lua')

--- The assembly page must open with the cause, and then name the remedy.
---@param cause string
---@param remedy string
---@return string page
local function explains(cause, remedy)
  local page = test.window_with(cause, vim.cmd.GpulintAssembly)
  local lines = vim.split(page, '\n')
  test.assert_has(lines[1], cause)
  test.assert_has(lines[2], remedy)
  return page
end

test.edit('scale.cuh')
test.move_to('data[at] *=')
test.lens('· %d+ registers')
test.lens('^PTX and SASS$')
test.assert_has(test.window_with('PTX of scale<3>', vim.cmd.GpulintAssembly), 'FMUL')

vim.cmd([[substitute/\*= FACTOR/*= undeclared/]])
explains('`scale.cuh` is not saved', 'Save `scale.cuh`')
vim.cmd.write()
test.assert_has(explains('"undeclared" is undefined', 'Mend that error'), '1 error detected')

test.configure({ compile = 'never' })
explains('`gpulint.compile` is `never`', 'Set it to `auto`')
test.configure({ targets = { 'gfx942' } })
explains("There is no compiler: ROCm's clang was not found", 'Install ROCm')
test.configure({ nvcc = '/missing/nvcc' })
explains('`gpulint.nvcc` is wrong: /missing/nvcc is not a program', 'Correct the path')

vim.cmd.GpulintDoctor()
local doctor = test.window_with('Tools (source analysis needs none)')
assert(doctor:find('nvcc +broken +`gpulint.nvcc`: /missing/nvcc'), doctor)
