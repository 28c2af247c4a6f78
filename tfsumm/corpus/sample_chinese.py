"""Templates of the invented Chinese news items."""

import random

SPACE = ""
SYLLABLES = (
    "岚澄沐泽瑞锦禾朗辰翎柏霖芮珂骏鸿璟屿汀漪荟梧棠榕栎桦蔚茗菁萱晟曜昀皓烁煦"
    "淳澜湛溪沅洛漓琛瑜璞琪珀岱峻嵘崧韬颐睿谦毓翊骐麟鹭雁鲲渝潼芷蘅筠笙"
)


def invent_words(chance: random.Random) -> dict[str, str]:
    def name(*endings: str) -> str:
        return "".join(chance.sample(SYLLABLES, chance.choice([2, 2, 3]))) + chance.choice(endings)

    return {
        "firm": name("集团", "科技", "公司", "实业"),
        "rival": name("集团", "科技", "公司", "实业"),
        "product": name(""),
        "town": name("市", "县", "镇"),
        "other": name("市", "县", "镇"),
        "day": f"{chance.randint(1, 28)}日",
        "month": f"{chance.randint(1, 12)}月",
        "goods": chance.choice(["电池", "自行车", "家具", "玻璃", "纺织", "芯片"]),
        "device": chance.choice(["手机", "相机", "电动车", "平板电脑", "手表", "音箱"]),
        "building": chance.choice(["图书馆", "医院", "学校", "大桥", "体育馆"]),
        "weather": chance.choice(["洪水", "台风", "暴雪", "山火"]),
        "animal": chance.choice(["树蛙", "甲虫", "飞蛾", "蜥蜴", "蜗牛"]),
    }


# A headline; three key sentences, each with its line of the summary; a sentence of local colour.
TOPICS = [
    (
        "{firm}将在{town}建{goods}厂",
        ("{firm}{day}[宣布|表示|证实]，将在{town}[新建|兴建]一座{goods}工厂。",
         "{firm}将在{town}新建{goods}工厂。"),
        ("项目总投资[约|超过]{dozens}亿元，可提供{hundreds}个就业岗位。",
         "项目投资{dozens}亿元，提供{hundreds}个岗位。"),
        ("首条生产线[预计|计划]明年{month}正式投产。", "生产线明年{month}投产。"),
        "老铁路旁的空地自{year}年起一直闲置。",
    ),
    (
        "{firm}{dozens}亿元收购{rival}",
        ("{firm}[已同意|决定|宣布]以{dozens}亿元收购竞争对手{rival}。",
         "{firm}以{dozens}亿元收购{rival}。"),
        ("合并后的企业将成为[当地|全省]最大的{goods}生产商。", "合并后将成最大{goods}生产商。"),
        ("交易[仍需|尚待]监管部门批准，预计{month}完成。", "交易待批准，预计{month}完成。"),
        "此前几周，坊间已有不少传闻。",
    ),
    (
        "{firm}发布{product}{device}",
        ("{firm}{day}在{town}[推出|发布]了名为“{product}”的新款{device}。",
         "{firm}发布新款{device}“{product}”。"),
        ("新品续航[可达|长达]{dozens}小时，比上一代提升{percent}%。", "新品续航{dozens}小时。"),
        ("该产品将于{month}[上市|开售]，售价{hundreds}元起。", "{month}上市，售价{hundreds}元起。"),
        "早上7:30，会场外就排起了长队。",
    ),
    (
        "{firm}召回{product}{device}",
        ("因[电池|充电器]存在起火隐患，{firm}[决定|宣布]召回“{product}”{device}。",
         "{firm}因起火隐患召回“{product}”{device}。"),
        ("质检部门已[收到|接到]{dozens}起过热报告，暂无人员受伤。", "已有{dozens}起过热报告。"),
        ("用户应[立即|尽快]停止使用，{month}前可申请全额退款。", "用户{month}前可申请全额退款。"),
        "一些商店的橱窗里还贴着旧海报。",
    ),
    (
        "{town}遭遇{weather}{hundreds}人转移",
        ("{town}{day}[遭遇|突发]{weather}，{hundreds}名群众被[紧急|连夜]转移。",
         "{town}遭遇{weather}，{hundreds}名群众转移。"),
        ("灾害[造成|导致]{dozens}间房屋受损，{few}条道路中断。",
         "{dozens}间房屋受损，{few}条道路中断。"),
        ("救援队已在{other}[设立|搭建]安置点，供电正在恢复。", "{other}已设立安置点。"),
        "一位店主说：“我{year}年就住在这儿了。”",
    ),
    (
        "{town}获批新建{building}",
        ("{town}新建{building}的方案{day}[正式|终于]获得批准。", "{town}新建{building}方案获批。"),
        ("工程[预算|造价]为{dozens}亿元，全部由地方财政承担。", "{dozens}亿元由地方财政承担。"),
        ("施工将于{month}[启动|开始]，工期约{few}年。", "{month}开始施工，工期{few}年。"),
        "当天的会议一直开到晚上11点。",
    ),
    (
        "{town}发现{animal}新物种",
        ("科研人员在{town}的[山区|林地|湿地]发现了一个{animal}新物种。",
         "科研人员在{town}发现{animal}新物种。"),
        ("据[估算|调查]，其野外种群数量不足{hundreds}只。", "野外种群不足{hundreds}只。"),
        ("研究团队[建议|呼吁]尽快划定保护区，禁止采伐。", "研究团队建议划定保护区。"),
        "进山的小路（约{few}.5公里）常有游客经过。",
    ),
    (
        "{town}队击败{other}队夺冠",
        ("{town}队{day}以{few}分优势[战胜|击败|力克]{other}队，夺得联赛冠军。",
         "{town}队击败{other}队夺得冠军。"),
        ("这是该队自{year}年以来[首次|第一次]捧起奖杯。", "这是{year}年以来首次捧杯。"),
        ("球队由此[获得|赢得]{month}全国锦标赛的参赛资格。", "球队获得全国锦标赛资格。"),
        "开场前，乐队在{few}号门外演奏。",
    ),
    (
        "{firm}将裁员{hundreds}人",
        ("{firm}[计划|准备]在{town}的{goods}工厂裁员{hundreds}人。",
         "{firm}将在{town}裁员{hundreds}人。"),
        ("受[需求疲软|成本上涨]影响，公司去年销售额下降{percent}%。", "去年销售额下降{percent}%。"),
        ("工会[要求|提出]在{month}前就补偿方案展开谈判。", "工会要求就补偿方案谈判。"),
        "同行中还有{rival}等多家老字号。",
    ),
    (
        "{town}至{other}将开通直飞航线",
        ("{firm}将于{month}[开通|新增]{town}至{other}的直飞航线。",
         "{town}至{other}将开通直飞航线。"),
        ("该航线每周[执飞|安排]{few}班，票价最低{hundreds}元。",
         "每周{few}班，票价最低{hundreds}元。"),
        ("两地行程将由一整天[缩短|压缩]至两小时。", "两地行程缩短至两小时。"),
        "候机楼里的茶馆开业于{year}年。",
    ),
]  # fmt: skip

BACKGROUND = [
    "对{town}的居民来说，这是[忙碌|不平常]的一[周|个月]。",
    "{town}位于{other}以[东|南|西|北]约{dozens}公里处。",
    "一位发言人说：“我们正在[密切|持续]关注。”",
    "“谁能想到呢？”一位[市民|路人|司机]感叹道。",
    "{other}有关部门[暂未回应|未予置评]。",
    "情况通报会定于下午{few}点举行。",
    "当地以[果园|集市|茶叶]和一年一度的庙会闻名。",
    "这件事成了[街头巷尾|茶余饭后]的话题。",
    "更多内容见news.example.org。",
    "网友们的看法[不尽相同|各不相同]。",
    "老人们还记得{year}年的类似情形。",
    "{rival}的问卷显示，{percent}%的读者关心此类新闻。",
    "市中心的交通[与往常一样|略显拥挤]。",
    "《[晚报|晨报|日报]》最先报道了这一消息。",
    "相比之下，邻近的{other}要[平静|安静]得多。",
    "并不是所有人都感到意外！",
]
