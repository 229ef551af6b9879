"""The TLS handshake. Only a driver with TLS imports this, since `ssl` takes long to load."""

import socket
import ssl

from switches import SETTINGS, on


def new_context(verifies: bool) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if verifies:
        context.load_verify_locations(SETTINGS["ca"])
    else:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


class Tls:
    def __init__(self) -> None:
        self.context = new_context(verifies=not on("does-not-verify"))
        self.first_certificate: bytes | None = None
        self.failure: OSError | None = None

    def wrap(self, plain: socket.socket, host: str) -> socket.socket:
        if self.failure and on("keeps-failed-handshake"):
            raise OSError(f"the handshake failed: {self.failure}")
        try:
            secure = self.context.wrap_socket(plain, server_hostname=host)
        except OSError as error:
            self.failure = error
            if isinstance(error, ssl.SSLCertVerificationError) and on("verifies-if-it-can"):
                self.context = new_context(verifies=False)
            raise
        certificate = secure.getpeercert(binary_form=True)
        self.first_certificate = self.first_certificate or certificate
        if on("pins-certificate") and certificate != self.first_certificate:
            secure.close()
            raise OSError("the certificate has changed")
        return secure


TLS = Tls()
