package catalog

import "github.com/hooksim/hooksim/internal/ident"

// brazilian returns a made-up value of a kind, or "". Every name has an accent, so that no
// seed hides a receiver that mishandles them.
func brazilian(kind string, source ident.Source) string {
	pick := func(part int, choices ...string) string { return choices[int(source[part])%len(choices)] }
	switch kind {
	case "cnpj":
		return cnpj(source)
	case "cpf":
		n := withCheckDigits(source.Text(ident.Digits, 9), 11)
		return n[:3] + "." + n[3:6] + "." + n[6:9] + "-" + n[9:]
	case "person":
		return pick(0, "João", "Antônio", "Lúcia", "Sebastião", "Inês", "José", "Mônica", "Cecília") + " " +
			pick(1, "Conceição", "Araújo", "Gonçalves", "Magalhães", "Simões", "Brandão", "Assunção", "Guimarães")
	case "company":
		return pick(0, "Comércio de Peças", "Indústria Têxtil", "Logística", "Construções", "Laticínios") + " " +
			pick(1, "São João", "Paraná", "Três Irmãos", "Itajaí", "Boa Esperança") + " " + pick(2, "Ltda.", "S.A.")
	case "street":
		return pick(0, "Rua", "Avenida", "Travessa", "Praça") + " " + pick(1, "São Bento", "das Acácias", "da Consolação", "Tietê")
	}
	return ""
}

func cnpj(source ident.Source) string {
	n := withCheckDigits(source.Text(ident.Digits, 8)+"0001", 9)
	return n[:2] + "." + n[2:5] + "." + n[5:8] + "/" + n[8:12] + "-" + n[12:]
}

// withCheckDigits adds the two modulo-11 digits. Weights run from 2, at the right, up to
// heaviest and then start again.
func withCheckDigits(digits string, heaviest int) string {
	for range 2 {
		sum := 0
		for i := range len(digits) {
			sum += int(digits[len(digits)-1-i]-'0') * (2 + i%(heaviest-1))
		}
		digits += string(rune('0' + sum*10%11%10))
	}
	return digits
}
