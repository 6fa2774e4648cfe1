; targets: virtual c64 qemu68k
; 96,000 samples a second do not fit `sample_rate`, and are not taken for 30,464.
%import textio
%import wavfile

main {
    ubyte[] header = [$52, $49, $46, $46, 36, 0, 0, 0, $57, $41, $56, $45, $66, $6d, $74, $20, 16, 0, 0, 0,
                      1, 0, 1, 0, $00, $77, $01, 0, 0, 0, 0, 0, 1, 0, 8, 0, $64, $61, $74, $61, 0, 0, 0, 0]

    sub start() {
        txt.print_bool(wavfile.parse_header(&header))
        header[26] = 0
        txt.spc()
        txt.print_bool(wavfile.parse_header(&header))
        txt.spc()
        txt.print_uw(wavfile.sample_rate)
    }
}

; expected from: working through the program, with the layout of a WAV header
