package deliver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/textproto"
	"strconv"

	"github.com/wneessen/go-mail"

	"github.com/moorcd/moor/internal/notify/text"
)

// implicitTLSPort is where a server speaks TLS from the first byte. Elsewhere STARTTLS is used if it is offered.
const implicitTLSPort = 465

type email struct {
	Host, Port, From, Username, Password string
	HTML                                 bool
	InsecureSkipVerify                   bool `json:"insecure_skip_verify"`

	port int
}

func (e *email) open(Shared) error {
	port, err := strconv.ParseUint(e.Port, 10, 16)
	if e.port = int(port); err != nil || port == 0 || e.Host == "" {
		return errors.New("it needs a host, and a port from 1 to 65535")
	}
	e.From = cmp.Or(e.From, e.Username)
	if _, err := netmail.ParseAddress(e.From); err != nil {
		return errors.New("the option from must be a mail address")
	}
	return nil
}

func (e *email) Send(ctx context.Context, m Message) error {
	letter, err := e.letter(m)
	if err != nil {
		return err
	}
	// It ends the connection, which the library would let outlast ctx.
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	client, err := mail.NewClient(e.Host, e.options(ctx)...)
	if err != nil {
		return Finalf("client for the mail server: %w", err)
	}
	if err = client.DialAndSendWithContext(ctx, letter); err == nil || letter.IsDelivered() {
		return nil
	}
	code := 0
	if refused, ok := errors.AsType[*mail.SendError](err); ok {
		code = refused.ErrorCode()
	} else if refused, ok := errors.AsType[*textproto.Error](err); ok {
		code = refused.Code
	}
	return &Failure{Err: fmt.Errorf("mail server: %w", cmp.Or(context.Cause(ctx), err)), Final: code >= 500}
}

func (e *email) letter(m Message) (*mail.Msg, error) {
	var fields struct{ Subject, Body text.Text }
	if err := m.decode(&fields); err != nil {
		return nil, err
	}
	to, err := netmail.ParseAddressList(m.Recipient)
	if err != nil {
		return nil, Finalf("the recipient is not a list of mail addresses: %w", err)
	}
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	letter.ToMailAddress(to...)
	letter.Subject(fields.Subject.Or(m.title()).Line())
	if body := fields.Body.Or(m.Text); e.HTML && !m.Own {
		letter.SetBodyString(mail.TypeTextHTML, body.HTML())
	} else {
		letter.SetBodyString(mail.TypeTextPlain, body.String())
	}
	return letter, letter.From(e.From)
}

func (e *email) options(ctx context.Context) []mail.Option {
	secure := &tls.Config{ServerName: e.Host, InsecureSkipVerify: e.InsecureSkipVerify, MinVersion: tls.VersionTLS12}
	options := []mail.Option{
		mail.WithPort(e.port), mail.WithTLSPolicy(mail.TLSOpportunistic), mail.WithTLSConfig(secure),
		mail.WithDialContextFunc(func(dialing context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{}).DialContext(dialing, network, address)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			if e.port == implicitTLSPort {
				return tls.Client(conn, secure), nil
			}
			return conn, nil
		}),
	}
	if e.port == implicitTLSPort {
		options = append(options, mail.WithSSL())
	}
	if e.Username != "" {
		// The last two refuse to send the password without TLS, except to this machine.
		options = append(options, mail.WithUsername(e.Username), mail.WithPassword(e.Password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthCramMD5, mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	return options
}
