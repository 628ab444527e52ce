cmake_minimum_required(VERSION 4.4)
project(hlorules VERSION 0.1.0 LANGUAGES C)

if(NOT (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "hlorules needs GCC 16 or Clang 22, or later, but ${CMAKE_C_COMPILER} is "
    "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Name another in CC, and delete any old build folder.")
endif()

option(HLORULES_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HLORULES_FUZZ "Build the libFuzzer targets, with both sanitizers; needs clang" OFF)
option(HLORULES_STATIC "Link the C library in too, where the system allows it" ON)
option(HLORULES_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CACHE{CMAKE_BUILD_TYPE} TYPE STRING HELP "Build type" FORCE VALUE Release)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-fPIE -Wall -Wextra -Wshadow -Wimplicit-fallthrough)
add_compile_definitions(_GNU_SOURCE _DARWIN_C_SOURCE)
if(HLORULES_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(HLORULES_SANITIZE OR HLORULES_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g -O1)
  add_link_options(-fsanitize=address,undefined)
endif()

# Archives come first: the binary then runs where none of these is installed, and starts sooner.
find_package(Threads REQUIRED)
find_path(LUA_HEADERS lua.h PATH_SUFFIXES lua5.4 lua-5.4 lua54 REQUIRED)
add_library(dependencies INTERFACE)
target_include_directories(dependencies SYSTEM INTERFACE ${LUA_HEADERS})
foreach(library lua5.4-lpeg lua5.4 yaml jansson aprutil-1 zstd z)
  string(REGEX REPLACE "^lua5.4-|5.4$" "" plain ${library}) # as systems other than Debian name Lua and LPeg
  find_library(LIBRARY_${library} NAMES lib${library}.a ${library} lib${plain}.a ${plain} REQUIRED)
  target_link_libraries(dependencies INTERFACE ${LIBRARY_${library}})
endforeach()
foreach(header xxhash.h yaml.h jansson.h apr_base64.h apr_general.h zstd.h zlib.h)
  string(MAKE_C_IDENTIFIER HEADER_${header} folder)
  find_path(${folder} ${header} PATH_SUFFIXES apr-1.0 apr-1 REQUIRED)
  target_include_directories(dependencies SYSTEM INTERFACE ${${folder}})
endforeach()
target_link_libraries(dependencies INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})

# The part of the core that the build itself runs on.
file(GLOB base_sources CONFIGURE_DEPENDS core/base/*.c core/script/glue.c core/native/yaml.c)
add_library(base OBJECT ${base_sources})
target_include_directories(base PUBLIC core)
target_link_libraries(base PUBLIC dependencies)

add_executable(embed_tool core/script/embed_tool.c)
target_link_libraries(embed_tool base)
file(GLOB embed_scripts CONFIGURE_DEPENDS lua/embed/*.lua)
file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  lua/* rules/*.lua contrib/template/* contrib/github/* contrib/numerics/*.py core/native/*.c)
list(FILTER embedded EXCLUDE REGEX "^lua/(embed|types)/|__pycache__")
list(APPEND embedded configs/profiles/default.yaml)
list(SORT embedded)
add_custom_command(OUTPUT embedded.c embedded.bin
  COMMAND embed_tool ${PROJECT_BINARY_DIR}/embedded.c ${PROJECT_BINARY_DIR}/embedded.bin ${embedded}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS embed_tool ${embed_scripts} ${embedded}
  COMMENT "Embedding lua/, rules/ and the default profile")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.c)
list(FILTER sources EXCLUDE REGEX "/core/(main|script/embed_tool)\\.c$")
list(REMOVE_ITEM sources ${base_sources})
add_library(core STATIC ${sources} embedded.c)
target_link_libraries(core PUBLIC base)
set_source_files_properties(core/native/host.c PROPERTIES COMPILE_DEFINITIONS HLORULES_VERSION="${PROJECT_VERSION}")

# The parser takes these shortcuts only on a processor that has the instructions. GCC inlines no hash beside
# xxHash's own AVX2 code.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  file(GLOB shortcuts CONFIGURE_DEPENDS core/parse/shortcuts/*.c)
  set_source_files_properties(${shortcuts} PROPERTIES COMPILE_DEFINITIONS XXH_VECTOR=XXH_SSE2
    COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mpopcnt")
endif()

add_executable(hlorules core/main.c)
target_link_libraries(hlorules core)

# The dynamic loader would take a third of a small diff. Sanitizers need it, and so does a library with no archive.
if(HLORULES_STATIC AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT HLORULES_SANITIZE AND NOT HLORULES_FUZZ)
  include(CheckLinkerFlag)
  get_target_property(CMAKE_REQUIRED_LIBRARIES dependencies INTERFACE_LINK_LIBRARIES)
  check_linker_flag(C "-fPIE;-static-pie" LINKS_STATICALLY)
  target_link_options(hlorules PRIVATE $<$<BOOL:${LINKS_STATICALLY}>:-static-pie>)
endif()
include(contrib/install/install.cmake)

if(HLORULES_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
