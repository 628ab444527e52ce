"""The kernel rules on payloads that need no jax."""

import base64
import re
import zlib

import pytest


def field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


def in_mlir(payload):
    return '"' + "".join(f"\\{byte:02X}" for byte in payload) + '"'


@pytest.fixture
def kernel(repository):
    return (repository / "tests/fuzz/seeds/kernels/tpu").read_bytes()


@pytest.mark.parametrize(
    ("target", "key"),
    [
        ("tpu_custom_call", "body"),
        ("mosaic_gpu_v2", "module"),
        ("__gpu$xla.gpu.triton", "ir"),
        ("triton_kernel_call_ffi", "opaque"),
    ],
)
def test_a_payload_cannot_spell_out_the_digest_of_another(hlorules, kernel, target, key):
    def dump(name, payload):
        is_json = key == "body"
        config = f'"custom_call_config": {{"body": "{payload.decode()}"}}' if is_json else f"{key} = {in_mlir(payload)}"
        call = f'k = () custom-call(), custom_call_target="{target}", backend_config={{{config}}}'
        return hlorules.write(name, f"HloModule m ENTRY e {{ {call} }}")

    def rewritten(path):
        return re.search(r'"(kernel [^"]*)"', hlorules("normalize", path, status=0).stdout)[1].encode()

    compiled = zlib.compress(field(1, field(1, field(4, b".version 8.0\n.entry k() {\nret;\n}"))))
    real = dump("real.hlo", {"body": base64.b64encode(kernel), "opaque": compiled}.get(key, kernel))
    forged = dump("forged.hlo", rewritten(real))
    forged_again = dump("again.hlo", rewritten(forged))
    encoded = dump("encoded.hlo", base64.b64encode(rewritten(real)))
    hashes = hlorules("hash", real, forged, forged_again, encoded, status=0).stdout.split()[::2]
    assert len(set(hashes)) == 4
    hlorules("diff", real, forged, status=1)
    hlorules("diff", forged, forged, status=0)
