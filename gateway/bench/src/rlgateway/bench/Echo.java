package rlgateway.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Both ends of the WebSocket load. A proxy reads no frames, so the origin just sends every byte back. */
final class Echo {
    static final String PATH = "/socket";

    private static final int CONNECTIONS = 64;
    private static final String UPGRADE = "Connection: Upgrade\r\nUpgrade: websocket\r\n";
    private static final int END_OF_HEAD = 0x0d0a0d0a;

    /** A binary frame of 100 bytes, with a mask of zeros. */
    private static final byte[] FRAME = Arrays.copyOf(new byte[] {(byte) 0x82, (byte) (0x80 + 100)}, 106);

    private Echo() {}

    /** With a port, serves; with a port and seconds, sends messages and prints their number as wrk's script does. */
    public static void main(String[] arguments) throws IOException {
        int port = Integer.parseInt(arguments[0]);
        if (arguments.length == 1) {
            serve(port);
        } else {
            System.out.println("RESULT " + send(port, Integer.parseInt(arguments[1])) + " 0 0");
        }
    }

    static List<String> command(Lab lab, int... arguments) {
        List<String> command = new ArrayList<>(List.of(lab.java(), "-XX:TieredStopAtLevel=1", "-cp"));
        command.addAll(List.of(System.getProperty("java.class.path"), Echo.class.getName()));
        Arrays.stream(arguments).forEach(number -> command.add("" + number));
        return command;
    }

    private static void serve(int port) throws IOException {
        try (var server = new ServerSocket(port, CONNECTIONS, InetAddress.getLoopbackAddress())) {
            while (true) {
                Socket socket = server.accept();
                new Thread(() -> echo(socket)).start();
            }
        }
    }

    private static void echo(Socket socket) {
        try (socket) {
            skipHead(socket.getInputStream());
            socket.getOutputStream()
                    .write(("HTTP/1.1 101 Switching Protocols\r\n" + UPGRADE + "\r\n").getBytes(US_ASCII));
            socket.getInputStream().transferTo(socket.getOutputStream());
        } catch (IOException clientLeft) {
            // That is how each pass ends.
        }
    }

    private static long send(int port, int seconds) throws IOException {
        String handshake = "GET " + PATH + " HTTP/1.1\r\nHost: api.example.test\r\nX-Api-Key: key-0\r\n" + UPGRADE
                + "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
        List<Socket> sockets = new ArrayList<>();
        while (sockets.size() < CONNECTIONS) {
            var socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setSoTimeout(10_000);
            socket.getOutputStream().write(handshake.getBytes(US_ASCII));
            skipHead(socket.getInputStream());
            socket.getOutputStream().write(FRAME);
            sockets.add(socket);
        }
        long echoed = 0;
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds); System.nanoTime() < end; echoed++) {
            Socket socket = sockets.get((int) (echoed % CONNECTIONS));
            if (!Arrays.equals(socket.getInputStream().readNBytes(FRAME.length), FRAME)) {
                throw new IOException("the echo differs from the message");
            }
            socket.getOutputStream().write(FRAME);
        }
        return echoed;
    }

    private static void skipHead(InputStream in) throws IOException {
        for (int last = 0; last != END_OF_HEAD; ) {
            int next = in.read();
            if (next < 0) {
                throw new IOException("the connection closed within a head");
            }
            last = last << 8 | next;
        }
    }
}
