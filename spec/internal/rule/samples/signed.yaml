version: 1
extends: rfc9309
token: SignedBot
signatures:
  agent: https://signed.example
  keys: {keys: [{kty: OKP, crv: Ed25519, x: JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs}]}  # RFC 9421's test key
