# Checks that one binary runs on every x86-64 processor. The linker keeps a single copy of each
# inline function, so a wide kernel object that shared one could hand its AVX code to all callers.
#
# Takes NM and OBJDUMP, the kernel objects AVX2 and AVX512, and the list of all OBJECTS.

function(require_only_its_table object name)
  execute_process(COMMAND "${NM}" --defined-only --extern-only --demangle "${object}"
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  if(NOT symbols MATCHES "^[0-9a-f]+ [DRS] dimmix::kernels::${name}\n$")
    message(SEND_ERROR "The ${name} kernels must export their table and no more:\n${symbols}")
  endif()
endfunction()

function(find_instruction object pattern found)
  execute_process(COMMAND "${OBJDUMP}" --disassemble --no-show-raw-insn "${object}"
                  OUTPUT_VARIABLE code COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "${pattern}" match "${code}")
  set(${found} "${match}" PARENT_SCOPE)
endfunction()

set(avx_instruction ": *\tv[a-z][^\n]*")
set(avx512_register "%(zmm[0-9]+|k[0-7]|[xy]mm(1[6-9]|[23][0-9]))")

require_only_its_table("${AVX2}" avx2)
require_only_its_table("${AVX512}" avx512)

find_instruction("${AVX2}" "${avx_instruction}" has_avx)
find_instruction("${AVX512}" "${avx512_register}" has_avx512)
if(NOT has_avx OR NOT has_avx512)
  message(SEND_ERROR "The wide kernels seem to have no wide instructions, so this check is blind")
endif()

find_instruction("${AVX2}" "${avx512_register}" found)
if(found)
  message(SEND_ERROR "The AVX2 kernels use ${found}, a register of AVX-512")
endif()

list(REMOVE_ITEM OBJECTS "${AVX2}" "${AVX512}")
foreach(object IN LISTS OBJECTS)
  find_instruction("${object}" "${avx_instruction}" found)
  if(found)
    message(SEND_ERROR "${object} has an AVX instruction${found}")
  endif()
endforeach()
