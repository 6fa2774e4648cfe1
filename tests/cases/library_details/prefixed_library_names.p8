; targets: c64 cx16
; Prog8 gives many of its modules prefixes in assembly, as it does to a program's own blocks.
%zeropage basicsafe
%import textio
%import lineclip

main {
    bool @shared found

    sub start() {
        lineclip.set_cliprect(10, 20, 300, 200)
        try(25)
        try(15)
    }

    sub try(ubyte place) {
        %asm {{
            lda  p8v_place
            sta  p8b_lineclip.p8s_inside.p8v_x
            sta  p8b_lineclip.p8s_inside.p8v_y
            lda  #0
            sta  p8b_lineclip.p8s_inside.p8v_x+1
            sta  p8b_lineclip.p8s_inside.p8v_y+1
            jsr  p8b_lineclip.p8s_inside
            sta  p8v_found
        }}
        txt.print_bool(found)
        txt.nl()
    }
}

; expected from: working through the program
