; Run-length coding, and decoders for ZX0 and TSCrunch.
%option ignore_unused
%import shared_compression
