# find_package(hone) gives the library hone::hone, and the command hone::command.
get_filename_component(_hone_prefix "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(_hone_prefix "${_hone_prefix}/../../../.." ABSOLUTE)

if(NOT TARGET hone::hone)
  add_library(hone::hone SHARED IMPORTED)
  set_target_properties(hone::hone PROPERTIES
    IMPORTED_LOCATION "${_hone_prefix}/lib/libhone.so.0"
    IMPORTED_SONAME libhone.so.0
    INTERFACE_INCLUDE_DIRECTORIES "${_hone_prefix}/include")
  add_executable(hone::command IMPORTED)
  set_target_properties(hone::command PROPERTIES IMPORTED_LOCATION "${_hone_prefix}/bin/hone")
endif()

unset(_hone_prefix)
