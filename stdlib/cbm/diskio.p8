; Files and directories on a disk drive, with one file open for reading and one for writing.
%option no_symbol_prefixing, ignore_unused
%import shared_cbm_diskio
