#%Module1.0
# In Tcl, which Environment Modules and Lmod both read.

proc ModulesHelp {} {
    puts stderr "Waitline finds who waits in an MPI program, for whom, and which code to fix."
    puts stderr "It works with every MPI. Start with: waitline help"
}
module-whatis "Waitline @VERSION@: finds who waits in an MPI program"
conflict waitline

# A site may link to this file. Tcl follows links in all parts of a path but the last.
set prefix [file dirname [file normalize $ModulesCurrentModulefile/last]]
foreach part {version waitline modulefiles share} {
    set prefix [file dirname $prefix]
}
if {[module-info mode load] && ![file exists $prefix/bin/waitline]} {
    error "$prefix has no bin/waitline. Link to the installed module file, and do not copy it"
}

prepend-path PATH $prefix/bin
prepend-path PKG_CONFIG_PATH $prefix/lib/pkgconfig
prepend-path CMAKE_PREFIX_PATH $prefix
# Without MANPATH, man looks beside PATH. A new one would hide the system's pages.
if {[info exists env(MANPATH)]} {
    prepend-path MANPATH $prefix/share/man
}
