; Square waves from the shift register of the PET's VIA, which go on while the program does other things.
%option ignore_unused

petsnd {
    const ubyte OCTAVES_456 = 1
    const ubyte OCTAVES_567 = 2
    const ubyte OCTAVES_678 = 3

    ; Notes, as values of the VIA's second timer
    const ubyte REST = 0
    const ubyte A_SHARP_3 = $ff
    const ubyte B_FLAT_3 = $ff
    const ubyte B_3 = $fa
    const ubyte C_4 = $ee
    const ubyte C_SHARP_4 = $e0
    const ubyte D_FLAT_4 = $e0
    const ubyte D_4 = $d2
    const ubyte D_SHARP_4 = $c7
    const ubyte E_FLAT_4 = $c7
    const ubyte E_4 = $bc
    const ubyte F_4 = $b1
    const ubyte F_SHARP_4 = $a8
    const ubyte G_FLAT_4 = $a8
    const ubyte G_4 = $9e
    const ubyte G_SHARP_4 = $95
    const ubyte A_FLAT_4 = $95
    const ubyte A_4 = $8c
    const ubyte A_SHARP_4 = $85
    const ubyte B_FLAT_4 = $85
    const ubyte B_4 = $7d
    const ubyte C_5 = $76
    const ubyte C_SHARP_5 = $6e
    const ubyte D_FLAT_5 = $6e
    const ubyte D_5 = $68
    const ubyte D_SHARP_5 = $63
    const ubyte E_FLAT_5 = $63
    const ubyte E_5 = $5d
    const ubyte F_5 = $58
    const ubyte F_SHARP_5 = $53
    const ubyte G_FLAT_5 = $53
    const ubyte G_5 = $4e
    const ubyte G_SHARP_5 = $4a
    const ubyte A_FLAT_5 = $4a
    const ubyte A_5 = $45
    const ubyte A_SHARP_5 = $41
    const ubyte B_FLAT_5 = $41
    const ubyte B_5 = $3d
    const ubyte C_6 = $39

    private const ubyte FREE_RUNNING = $10

    private ubyte gap = 1
    private ^^ubyte song_notes, song_durations
    private ubyte notes_left
    private ubyte ticks_left                ; of the current note or gap; 0 if no song plays
    private bool gap_is_due

    ; Turns the sound on, in the lowest range.
    sub on() {
        pet.via1acr = FREE_RUNNING
        octaves(OCTAVES_456)
    }

    ; Turns the sound off, which the cassette drive needs.
    sub off() {
        note(REST)
        pet.via1acr = 0
    }

    ; Chooses one of the OCTAVES ranges. Any other number gives silence.
    sub octaves(ubyte oct) {
        ubyte[4] waves = [0, %00001111, %00110011, %01010101]
        pet.via1sr = if oct < len(waves) then waves[oct] else 0
    }

    ; Sounds a note, or REST, until the next.
    sub note(ubyte n) {
        pet.via1t2 = n
    }

    ; Sets how many ticks at the end of each note of a song are silent; at first one.
    sub set_gap(ubyte ticks) {
        gap = ticks
    }

    ; Starts a song, which `update` plays; call `on` first. The durations are in ticks. At its end the sound is turned
    ; off.
    sub song(^^ubyte notes @holds(length), ^^ubyte durations @holds(length), ubyte length) {
        ticks_left = 0
        song_notes = notes
        song_durations = durations
        notes_left = length
        gap_is_due = false
        ticks_left = 1
    }

    ; Advances the song by a tick, and returns true. It is fit to be an interrupt handler.
    sub update() -> bool {
        if ticks_left == 0
            return true
        if ticks_left != 1 {
            ticks_left--
        } else if notes_left == 0 {
            off()
            ticks_left = 0
        } else if gap_is_due and gap != 0 {
            note(REST)
            ticks_left = gap
            gap_is_due = false
        } else {
            note(@(song_notes))
            ticks_left = sounding_ticks(@(song_durations))
            gap_is_due = true
            song_notes++
            song_durations++
            notes_left--
        }
        return true
    }

    private sub sounding_ticks(ubyte duration) -> ubyte {
        return if duration > gap then duration - gap else 1
    }

    ; Whether the song has not ended yet.
    sub is_playing() -> bool {
        return ticks_left != 0
    }

    ; Sounds a note and waits for a number of sixtieths of a second. The note goes on until the next.
    sub play_note(ubyte n, ubyte ticks) {
        note(n)
        sys.wait(ticks)
    }

    ; Plays a song in place of any other, a tick to a frame, and waits for it; call `on` first.
    sub play_song(^^ubyte notes @holds(length), ^^ubyte durations @holds(length), ubyte length) {
        ticks_left = 0
        sys.waitvsync()
        ubyte index = 0
        while index != length {
            if index != 0 and gap != 0
                hold(REST, gap)
            hold(notes[index], sounding_ticks(durations[index]))
            index++
        }
        off()
    }

    private sub hold(ubyte n, ubyte frames) {
        note(n)
        repeat frames
            sys.waitvsync()
    }
}
