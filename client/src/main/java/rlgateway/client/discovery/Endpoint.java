package rlgateway.client.discovery;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;

/** One address of one server. The ID is unsigned, and its upper bits are the server's start time. */
public record Endpoint(long serverId, InetSocketAddress address) {
    @Override
    public String toString() {
        return "s-" + Long.toUnsignedString(serverId) + "="
                + NetUtil.toSocketAddressString(NetUtil.toAddressString(address.getAddress()), address.getPort());
    }
}
