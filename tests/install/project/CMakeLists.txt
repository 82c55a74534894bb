cmake_minimum_required(VERSION 3.13)
project(saxpy C)

find_package(hone 0.1 REQUIRED)

add_executable(saxpy saxpy.c)
set_target_properties(saxpy PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(saxpy PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(saxpy PRIVATE hone::hone)
