; targets: c64 c128
; The KERNAL's SAVE asks for the STOP key with the byte that it has just written in A. No byte may count as the key.
%import textio

main {
    sub start() {
        uword stops
        for value in 0 to 255 {
            if asks_for_stop(value)
                stops++
        }
        txt.print_uw(stops)
        txt.nl()
    }

    asmsub asks_for_stop(ubyte value @A) clobbers(A) -> bool @Pz {
        %asm {{
            cmp  #$7f
            jmp  (cbm.ISTOP)
        }}
    }
}

; expected from: the program counts its own wrong results
