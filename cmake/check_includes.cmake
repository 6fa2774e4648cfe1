# Fails if a library includes a header of the project that it may not see. poly8_library runs this as a script, and
# gives it LISTS, a file that sets `library`, its `files`, and the headers that are `visible` to it.
cmake_minimum_required(VERSION 3.25)
include(${LISTS})

foreach(file IN LISTS files)
  file(STRINGS ${ROOT}/${file} lines REGEX "^#include \"")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include \"([^\"]*)\".*" "\\1" header "${line}")
    # A path from the root is the only way to name another folder's header, unless it climbs there.
    if((EXISTS ${ROOT}/${header} OR header MATCHES "\\.\\./") AND NOT header IN_LIST visible)
      message(SEND_ERROR "${file} includes ${header}, but the library ${library} does not use the one that holds it.")
    endif()
  endforeach()
endforeach()
