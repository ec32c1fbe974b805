#pragma once

#include <stdexcept>
#include <string>

#include "process.hpp"

namespace sluice::test {

/// Writes a self-signed certificate for 127.0.0.1 to STEM.crt, and its key to STEM.key.
inline void make_certificate(const std::string& stem) {
  const Outcome made = run_program({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                                    "-noenc", "-days", "2", "-subj", "/CN=test", "-addext",
                                    "subjectAltName=IP:127.0.0.1", "-out", stem + ".crt", "-keyout", stem + ".key"});
  if (made.exit_code != 0) throw std::runtime_error("cannot make a certificate: " + made.err);
}

}  // namespace sluice::test
