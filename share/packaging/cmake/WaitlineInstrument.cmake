# waitline_instrument(): puts the wrapper in front of one target's compiler and linker.
#
# CMake runs RULE_LAUNCH_<STEP>, then <LANGUAGE>_<TOOL>_LAUNCHER, then the compiler. The first is
# text for a shell, and the second a list.

cmake_policy(PUSH)
cmake_policy(VERSION 3.14...3.31)

# Sets `result` to a pattern for the launchers that take their next word for the compiler. The
# wrapper stands before those, and after all others. They are those of compiler-wrapper/command.c.
function(_waitline_get_caches result)
  set(${result} "(ccache|sccache|distcc|icecc)" PARENT_SCOPE)
endfunction()

# Sets `result` to the list `launcher`, with `wrapper` in its place.
function(_waitline_insert result launcher wrapper)
  _waitline_get_caches(caches)
  set(words "")
  foreach(word IN LISTS launcher)
    if(word MATCHES "(^|[/:])${caches}>*$")
      list(APPEND words ${wrapper})
      set(wrapper "")
    endif()
    list(APPEND words "${word}")
  endforeach()
  list(APPEND words ${wrapper})
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

# Sets `result` to the list `words` as text for a shell.
function(_waitline_quote result words)
  list(TRANSFORM words REPLACE "^.*[ '()&#].*$" "\"\\0\"")
  list(JOIN words " " text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Sets `head` and `tail` to the target's RULE_LAUNCH_<step>, cut where a cache starts.
function(_waitline_split_rule head tail target step)
  get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(rule TARGET ${target} PROPERTY RULE_LAUNCH_${step})
  if(NOT rule)
    # This one falls back on the parent directories' and on the global one.
    get_property(rule DIRECTORY "${folder}" PROPERTY RULE_LAUNCH_${step})
  endif()
  _waitline_get_caches(caches)
  set(cache "(\"([^\"]*/)?${caches}\"|([^ \"]*/)?${caches})")
  string(REGEX MATCH " ${cache} .*" rest " ${rule} ")
  string(FIND " ${rule} " "${rest}" length REVERSE)
  string(SUBSTRING " ${rule} " 0 ${length} start)
  set(${head} "${start}" PARENT_SCOPE)
  set(${tail} "${rest}" PARENT_SCOPE)
endfunction()

# Has `wrapper` compile the target's sources.
function(_waitline_wrap_compiler target wrapper)
  _waitline_split_rule(head tail ${target} COMPILE)
  if(tail)
    _waitline_quote(text "${wrapper}")
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE "${head} ${text}${tail}")
    return()
  endif()
  foreach(language C CXX Fortran CUDA)
    get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    _waitline_insert(launcher "${launcher}" "${wrapper}")
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER "${launcher}")
  endforeach()
endfunction()

# Has `wrapper` link the target. Only the rule serves every language in every version of CMake.
function(_waitline_wrap_linker target wrapper)
  # A language's own launcher would stand between the wrapper and the compiler, so it moves into the
  # rule. CMake picks the language later, and prefers them in this order.
  set(launcher "")
  foreach(language CXX Fortran CUDA C)
    if(NOT launcher)
      get_property(launcher TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER)
    endif()
    set_property(TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER)
  endforeach()
  _waitline_split_rule(head tail ${target} LINK)
  if(tail)
    _waitline_quote(text "${wrapper}")
    _waitline_quote(own "${launcher}")
    string(APPEND text "${tail}${own}")
  else()
    _waitline_insert(launcher "${launcher}" "${wrapper}")
    _waitline_quote(text "${launcher}")
  endif()
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "${head} ${text}")
endfunction()

# Sets `result` to the macros that `wrapper` defines, or stops if it refuses its options.
function(_waitline_ask_macros result wrapper)
  execute_process(COMMAND ${wrapper} --dry-run cc -E any.c
                  RESULT_VARIABLE status OUTPUT_VARIABLE command ERROR_VARIABLE complaint)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "waitline_instrument: the wrapper failed (${status}). ${complaint}")
  endif()
  separate_arguments(words UNIX_COMMAND "${command}")
  list(FILTER words INCLUDE REGEX "^-D")
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

# Stops with the reason if the target cannot be instrumented.
function(_waitline_check target)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "waitline_instrument: there is no target ${target}; add it first.")
  endif()
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(is_imported TARGET ${target} PROPERTY IMPORTED)
  get_property(is_done TARGET ${target} PROPERTY WAITLINE_INSTRUMENTED)
  if(is_imported OR NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
    message(FATAL_ERROR "waitline_instrument: this project compiles nothing for ${target}.")
  elseif(is_done)
    message(FATAL_ERROR "waitline_instrument: ${target} is instrumented already.")
  elseif(NOT CMAKE_GENERATOR MATCHES "Makefiles|Ninja")
    message(FATAL_ERROR "waitline_instrument: use a Makefile or Ninja generator.")
  endif()
endfunction()

# waitline_instrument(TARGET [HOOKS KIND] [FILTER FILE] [OPTIONS WRAPPER_OPTION...])
function(waitline_instrument target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "HOOKS;FILTER" "OPTIONS")
  if(given_UNPARSED_ARGUMENTS OR given_KEYWORDS_MISSING_VALUES MATCHES "HOOKS|FILTER")
    message(FATAL_ERROR
            "Usage: waitline_instrument(TARGET [HOOKS KIND] [FILTER FILE] [OPTIONS OPTION...])")
  endif()
  _waitline_check("${target}")
  get_property(original TARGET ${target} PROPERTY ALIASED_TARGET)
  if(original)
    set(target ${original})
  endif()

  get_property(wrapper GLOBAL PROPERTY _Waitline_EXECUTABLE)
  set(rules "")
  if(given_HOOKS)
    list(APPEND wrapper "--hooks=${given_HOOKS}")
  endif()
  if(given_FILTER)
    get_filename_component(filter "${given_FILTER}" ABSOLUTE)
    if(NOT EXISTS "${filter}" OR IS_DIRECTORY "${filter}")
      message(FATAL_ERROR "waitline_instrument: there is no filter file ${filter}.")
    endif()
    list(APPEND wrapper "--filter=${filter}")
    file(MD5 "${filter}" rules)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${filter}")
  endif()
  list(APPEND wrapper ${given_OPTIONS})

  _waitline_wrap_compiler(${target} "${wrapper}")
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(NOT type MATCHES "STATIC|OBJECT")
    _waitline_wrap_linker(${target} "${wrapper}")
  endif()

  # The wrapper adds its headers and macros itself, but Ninja preprocesses Fortran without it. The
  # key has the target rebuilt for other options or another filter: Make ignores launchers.
  _waitline_ask_macros(macros "${wrapper}")
  get_property(headers GLOBAL PROPERTY _Waitline_INCLUDE_DIR)
  string(MD5 key "${wrapper};${rules};@VERSION@")
  target_include_directories(${target} PRIVATE "${headers}")
  target_compile_definitions(${target} PRIVATE ${macros} WAITLINE_BUILD_KEY_${key})
  set_property(TARGET ${target} PROPERTY WAITLINE_INSTRUMENTED TRUE)
endfunction()

cmake_policy(POP)
