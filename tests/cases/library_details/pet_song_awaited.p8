; targets: pet32
; expected from: working through the program; the ticks are those of pet_song
; The timer and the shift register's mode at each wait for a frame, and at the end.
%zeropage basicsafe
%import textio
%import petsnd

sys {
    %option merge

    sub waitvsync() {
        main.show()
    }
}

main {
    ubyte[] notes = [petsnd.C_4, petsnd.E_4]
    ubyte[] durations = [3, 2]

    sub show() {
        txt.print_ubhex(pet.via1t2l, true)
        txt.print_ubhex(pet.via1acr | (petsnd.is_playing() as ubyte), false)
    }

    sub play(ubyte gap, ubyte length) {
        petsnd.on()
        petsnd.note(petsnd.REST)
        petsnd.set_gap(gap)
        petsnd.play_song(&notes, &durations, length)
        show()
        txt.nl()
    }

    sub start() {
        play(0, 2)
        play(1, 2)
        play(2, 2)
        play(1, 0)
    }
}
