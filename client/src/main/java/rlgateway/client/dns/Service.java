package rlgateway.client.dns;

/** An SRV record. The target is an absolute name, so it ends with a dot. */
public record Service(String target, int port) {}
