//! Programs that take a password under an option whose name does not say so.

use std::ops::Range;

use super::cursor::{Cursor, holds, is_among, is_name_byte};
use super::names::Kind;
use super::value::{Link, Value};

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    /// The next word, or the rest of this one.
    Word,
    /// Only the rest of the word: after a space comes something else.
    Attached,
    /// A user's name, this byte, and the password.
    Account(u8),
}

/// A program is looked for this many bytes before an option.
const LONGEST_COMMAND: usize = 400;

/// Programs or subcommands, curl first; their options; and what those take.
const OPTIONS: [(&str, &[&str], Takes); 12] = [
    ("curl", &["--user", "--proxy-user", "-u", "-U"], Takes::Account(b':')),
    ("http https xh", &["--auth", "-a"], Takes::Account(b':')),
    ("lftp", &["-u"], Takes::Account(b',')),
    ("smbclient rpcclient", &["--user", "-U"], Takes::Account(b'%')),
    (
        "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za rar unrar",
        &["-p"],
        Takes::Attached,
    ),
    (
        "login sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell twine rabbitmqadmin useradd usermod",
        &["-p"],
        Takes::Word,
    ),
    ("redis-cli valkey-cli", &["-a"], Takes::Word),
    ("sqlcmd bcp osql isql zip unzip mosquitto_pub mosquitto_sub ipmitool", &["-P"], Takes::Word),
    (
        "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password",
        &["-w"],
        Takes::Word,
    ),
    ("ssh-keygen", &["-N", "-P"], Takes::Word),
    ("openssl nuget", &["-k"], Takes::Word),
    ("snmpwalk snmpget", &["-A", "-X"], Takes::Word),
];

/// The rows of `OPTIONS` whose programs a command has named so far.
#[derive(Default)]
pub(super) struct Command {
    /// Its words are looked at only once an option turns up, and then once each.
    read_to: usize,
    named: [bool; OPTIONS.len()],
}

impl Command {
    pub fn at(start: usize) -> Self {
        Self { read_to: start, ..Self::default() }
    }

    fn read_up_to(&mut self, option: Cursor<'_>) {
        let start = option.to(self.read_to.max(option.at.saturating_sub(LONGEST_COMMAND)));
        for word in
            start.up_to(option).split(|&byte| !is_name_byte(byte)).filter(|word| word.len() > 1)
        {
            for (named, (programs, ..)) in self.named.iter_mut().zip(OPTIONS) {
                *named |= is_among(word, programs);
            }
        }
        self.read_to = option.at;
    }

    pub fn is_curl(&mut self, option: Cursor<'_>) -> bool {
        self.read_up_to(option);
        self.named[0]
    }

    /// The password that the option at `option` gives to a program named earlier.
    pub fn password(&mut self, option: Cursor<'_>) -> Option<Range<usize>> {
        // curl's short options may be run together, with `u` last.
        let letters = option.step(1).skip(|byte| b"fiIkLsSv".contains(&byte));
        if letters.at > option.at + 1 && letters.rest().starts_with(b"u ") && self.is_curl(option) {
            return after_option(letters.step(1), Takes::Account(b':'));
        }
        OPTIONS.iter().enumerate().find_map(|(row, (_, options, takes))| {
            let known = options.iter().find(|one| option.rest().starts_with(one.as_bytes()))?;
            self.read_up_to(option);
            self.named[row].then(|| after_option(option.step(known.len()), *takes))?
        })
    }
}

fn after_option(after: Cursor<'_>, takes: Takes) -> Option<Range<usize>> {
    let from = after.past("=").unwrap_or(after);
    let from = if takes == Takes::Attached { from } else { from.spaces() };
    let value = Value::at(from).filter(|value| !value.text.starts_with(b"-"))?;
    let value = match takes {
        Takes::Account(separator) => value.after_first(separator)?,
        _ => value,
    };
    // `-p` gives other programs a port, and `-print` is no `-p`.
    let is_port =
        value.text.iter().all(|byte| b"0123456789:".contains(byte)) && takes == Takes::Word;
    let is_doubtful = from.at == after.at || is_among(value.text, "http https ssh");
    let link = if takes == Takes::Word && is_doubtful { Link::Said } else { Link::Literal };
    (!is_port && value.is_secret(Kind::Password, link)).then(|| value.place())
}

/// The password that `word`, which ends at `end`, takes by its place.
pub(super) fn after_word(word: &[u8], end: Cursor<'_>) -> Option<Range<usize>> {
    let from = end.spaces();
    let line = || from.up_to(from.skip(|byte| byte != b'\n'));
    let value = match word {
        b"echo" | b"printf" => {
            let value = Value::at(from.past_any(&["-n ", "'%s' "]).unwrap_or(from))?;
            let reader = value.after().skip(|byte| b"\"' ".contains(&byte)).past("|")?;
            let reader = reader.up_to(reader.skip(|byte| byte != b'\n'));
            let reads = ["-stdin", "--with-token", "sudo -S", "secret create", "secret put"];
            match holds(reader, "chpasswd") {
                true => value.after_first(b':')?,
                false => reads.iter().any(|it| holds(reader, it)).then_some(value)?,
            }
        }
        b"htpasswd" => {
            let (options, after) = from.name();
            let takes_it = options.starts_with(b"-") && options.contains(&b'b');
            let past_word = |at: Cursor<'_>| at.spaces().skip(|byte| byte.is_ascii_graphic()).at;
            let user = if options.contains(&b'n') { after } else { after.to(past_word(after)) };
            Value::at(user.to(past_word(user)).spaces()).filter(|_| takes_it)?
        }
        b"IDENTIFIED" | b"identified" if from.past_any(&["by ", "with "]).is_some() => {
            let by = line().windows(3).position(|it| it.eq_ignore_ascii_case(b"by "))?;
            let from = from.step(by + 3);
            Value::at(from).filter(|_| word == b"IDENTIFIED" || from.peek() == b'\'')?
        }
        b"sqlplus" => Value::at(from.past("-s ").unwrap_or(from))?.after_first(b'/')?,
        b"jdbc" => Value::at(end.past(":oracle:thin:")?)?.after_first(b'/')?,
        b"rabbitmqctl" => {
            Value::at(from.past_any(&["add_user ", "change_password "])?.name().1.spaces())?
        }
        b"sudo" => {
            let input = from.past("-S ")?.skip(|byte| !b"<\n".contains(&byte)).past("<<<")?;
            Value::at(input.spaces())?
        }
        b"xfreerdp" => {
            let option = line().windows(4).position(|it| it == b" /p:")?;
            Value::at(from.step(option + 4))?
        }
        b"net" => {
            let value = Value::at(from.past("user ")?.name().1.spaces())?;
            return value.is_secret(Kind::Password, Link::Beside).then(|| value.place());
        }
        // OpenSSL's `-passin pass:…`.
        b"-pass" | b"-passin" | b"-passout" | b"-password" => Value::at(from.past("pass:")?)?,
        _ => return None,
    };
    value.is_secret(Kind::Password, Link::Literal).then(|| value.place())
}
