package rlgateway.client.wire;

/**
 * The clear start of every datagram.
 *
 * @param sender the key's ID from a client, the server's ID in a response
 * @param keepPort in a response, false asks the client for a new source port; always false from a client
 */
public record Header(long sender, Id uniqueId, long timestampMillis, boolean keepPort) {}
