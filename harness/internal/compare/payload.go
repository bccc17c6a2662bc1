package compare

import (
	"encoding/binary"
	"hash/crc64"
)

// A DUMP payload ends in the format's version and a checksum.
const payloadFooter, payloadChecksum = 10, 8

func payloadBody(payload string) string { return payload[:max(0, len(payload)-payloadFooter)] }

func isPayload(payload string) bool {
	if len(payload) < payloadFooter {
		return false
	}
	const jones = 0x95ac9329ac4bc9b5 // Redis's polynomial, reflected
	data, sum := []byte(payload[:len(payload)-payloadChecksum]), []byte(payload[len(payload)-payloadChecksum:])
	return ^crc64.Update(^uint64(0), crc64.MakeTable(jones), data) == binary.LittleEndian.Uint64(sum)
}

// InOtherFormats reports whether both are valid payloads, of different versions.
func InOtherFormats(a, b string) bool {
	version := func(p string) string { return p[len(payloadBody(p)) : len(p)-payloadChecksum] }
	return isPayload(a) && isPayload(b) && version(a) != version(b)
}
