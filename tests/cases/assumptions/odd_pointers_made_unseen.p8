; targets: qemu68k
; A typed pointer may get an odd address without being named.
%import textio
main {
    struct Holder {
        ^^word first
    }
    struct Pair {
        uword left
        uword right
    }
    struct Link {
        uword value
    }
    struct Odd {
        uword value
        ubyte tag
    }
    ubyte[8] @alignword bytes = [0, 1, 2, 3, 4, 5, 6, 7]
    ubyte @shared one = 1

    sub show(uword value) {
        txt.print_uwhex(value, false)
        txt.spc()
    }

    sub start() {
        ^^uword poked = &bytes
        pokel(&poked, (&bytes as long) + one)
        show(poked^^)

        ^^Holder holder = [0]
        pokel(holder as pointer, (&bytes as long) + one)
        show(holder.first^^ as uword)

        ^^Link copied = &bytes
        pointer odd = &bytes + one
        sys.memcopy(&odd, &copied, 4)
        show(copied.value)

        ^^Pair by_assembly = &bytes
        %asm {{
            addq.l  #1,p8v_by_assembly
        }}
        show(by_assembly.left)

        ^^Odd stepped = &bytes
        stepped++
        show(stepped.value)

        stepped = &bytes + one
        txt.print_uwhex(stepped.value, false)
        txt.nl()
    }
}

; expected from: working through the program
