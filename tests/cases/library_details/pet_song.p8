; targets: pet32
; expected from: Prog8 5b890ac5, its module run on the X16 with the VIA's registers in RAM
; After each tick: the timer, the shift register's mode, and whether the song goes on.
%zeropage basicsafe
%import textio
%import petsnd

main {
    ubyte[] notes = [petsnd.C_4, petsnd.E_4]
    ubyte[] durations = [3, 2]

    sub play(ubyte gap) {
        petsnd.octaves(petsnd.OCTAVES_678)
        petsnd.on()
        txt.print_ubhex(pet.via1sr, false)
        petsnd.set_gap(gap)
        petsnd.song(&notes, &durations, len(notes))
        repeat 6 {
            void petsnd.update()
            txt.spc()
            txt.print_ubhex(pet.via1t2l, false)
            txt.print_ubhex(pet.via1acr | (petsnd.is_playing() as ubyte), false)
        }
        txt.nl()
    }

    sub start() {
        play(0)
        play(1)
        play(2)
    }
}
