; Reading the header of a WAV file.
%option ignore_unused

wavfile {
    enum Format { PCM = 1, ADPCM = 2, IEEE_FLOAT = 3, ALAW = 6, MULAW = 7, DVI_ADPCM = 17 }

    ; How the samples are coded: a Format.
    ubyte wavefmt
    ; 1 for mono, 2 for stereo.
    ubyte nchannels
    ; Samples a second in each channel.
    uword sample_rate
    ; The bytes in one sample of all channels, or in one block of ADPCM.
    uword block_align
    ; The width of a sample; for ADPCM, once it is decoded.
    ubyte bits_per_sample

    ; The length of the sound in bytes.
    long data_size
    ; Where the sound starts, counted from the start of the file.
    uword data_offset

    private const ubyte MAX_CHUNKS = 16

    ; Sets this module's variables from the start of a WAV file; false if it is none, or has over 65535 samples a
    ; second.
    sub parse_header(^^ubyte wav_data) -> bool {
        ^^ubyte chunk = wav_data
        if not (chunk[0] == iso:'R' and chunk[1] == iso:'I' and chunk[2] == iso:'F' and chunk[3] == iso:'F'
                and chunk[8] == iso:'W' and chunk[9] == iso:'A' and chunk[10] == iso:'V' and chunk[11] == iso:'E')
            return false
        bool has_format = false
        chunk += 12
        repeat MAX_CHUNKS {
            uword size = mkword(chunk[5], chunk[4])
            if chunk[0] == iso:'d' and chunk[1] == iso:'a' and chunk[2] == iso:'t' and chunk[3] == iso:'a' {
                data_size = mklong2(mkword(chunk[7], chunk[6]), size)
                data_offset = ((chunk as pointer) - (wav_data as pointer) as uword) + 8
                return has_format
            }
            if chunk[0] == iso:'f' and chunk[1] == iso:'m' and chunk[2] == iso:'t' and chunk[3] == iso:' ' {
                if chunk[14] | chunk[15] != 0
                    break
                has_format = true
                wavefmt = chunk[8]
                nchannels = chunk[10]
                sample_rate = mkword(chunk[13], chunk[12])
                block_align = mkword(chunk[21], chunk[20])
                bits_per_sample = chunk[22]
                if wavefmt == Format::ADPCM or wavefmt == Format::DVI_ADPCM
                    bits_per_sample *= 4        ; the size of a decoded sample
            }
            if chunk[6] | chunk[7] != 0
                break
            chunk += size + 9 & $fffe
        }
        return false
    }
}
