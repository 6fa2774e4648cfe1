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

    ; Sets this module's variables from the start of a WAV file; false if it is none, or has over 65535 samples a second.
    sub parse_header(^^ubyte wav_data) -> bool {
        if not is_tag(wav_data, iso:"RIFF") or not is_tag(wav_data + 8, iso:"WAVE")
            return false
        bool has_format = false
        data_offset = 12
        repeat MAX_CHUNKS {
            ^^ubyte chunk = wav_data + data_offset
            data_size = mklong(chunk[7], chunk[6], chunk[5], chunk[4])
            data_offset += 8
            if is_tag(chunk, iso:"data")
                return has_format
            if is_tag(chunk, iso:"fmt ") {
                has_format = chunk[14] | chunk[15] == 0
                wavefmt = chunk[8]
                nchannels = chunk[10]
                sample_rate = mkword(chunk[13], chunk[12])
                block_align = mkword(chunk[21], chunk[20])
                bits_per_sample = chunk[22]
                if wavefmt == Format::ADPCM or wavefmt == Format::DVI_ADPCM
                    bits_per_sample *= 4        ; the size of a decoded sample
            }
            if msw(data_size) != 0
                break
            data_offset += (lsw(data_size) + 1) & $fffe
        }
        return false
    }

    private sub is_tag(^^ubyte data, str tag) -> bool {
        for index in 0 to 3 {
            if data[index] != tag[index]
                return false
        }
        return true
    }
}
