package rlgateway.rules.settings;

import java.util.List;

/** @param certificates empty for plain text; the first also serves clients that ask for no known name */
public record Listener(Address address, boolean proxyProtocol, List<Certificate> certificates) {
    /** The contents of the PEM files. */
    public record Certificate(String chainPem, Secret keyPem) {}
}
